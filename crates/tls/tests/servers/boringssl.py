"""Usage: boringssl.py ADDRESS CERTIFICATE KEY

A gRPC server with no services, for the sake of the BoringSSL inside it.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc


def serve(address: str, certificate: str, key: str) -> None:
    pair = (Path(key).read_bytes(), Path(certificate).read_bytes())
    server = grpc.server(ThreadPoolExecutor(1))
    server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
    server.start()
    server.wait_for_termination()


if __name__ == "__main__":
    serve(*sys.argv[1:])
