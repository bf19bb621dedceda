//! An encrypted, authenticated byte stream after a handshake.
