from types import SimpleNamespace

import pytest
import trustme


@pytest.fixture(scope="session")
def tls(tmp_path_factory):
    """The files of a certificate for 127.0.0.1, and of its authority."""
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    files = SimpleNamespace(ca=folder / "ca.crt", cert=folder / "tls.crt", key=folder / "tls.key")
    issued = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(files.ca)
    issued.cert_chain_pems[0].write_to_path(files.cert)
    issued.private_key_pem.write_to_path(files.key)
    return files
