"""Hashes from libcrypt, libargon2 and OpenSSL. Needs only the standard library."""

import ctypes
import functools
import hashlib


@functools.cache
def library(name):
    return ctypes.CDLL(name)


def nt_hex(password):
    data, digest = password.encode("utf-16-le"), ctypes.create_string_buffer(16)
    library("libcrypto.so.3").MD4(data, ctypes.c_size_t(len(data)), digest)
    return digest.raw.hex()


def nt(password):
    return "$NT$" + nt_hex(password)


def lm_half(half):
    bits = int.from_bytes(half.ljust(7, b"\0"), "big")
    key = bytes((bits >> (49 - 7 * i) & 0x7F) << 1 for i in range(8))
    schedule, digest = ctypes.create_string_buffer(256), ctypes.create_string_buffer(8)
    library("libcrypto.so.3").DES_set_key_unchecked(key, schedule)
    library("libcrypto.so.3").DES_ecb_encrypt(b"KGS!@#$%", digest, schedule, 1)
    return digest.raw.hex()


def lm_hex(password):
    data = password.upper().encode("cp850")
    return lm_half(data[:7]) + lm_half(data[7:14])


def lm(password):
    return "$LM$" + lm_hex(password)[:16]


def pwdump(login, password, with_lm=True):
    return f"{login}:500:{lm_hex(password if with_lm else '').upper()}:{nt_hex(password)}:::"


def as_bytes(password):
    return password.encode() if isinstance(password, str) else password


def crypt(password, setting="$1$salt$"):
    function = library("libcrypt.so.1").crypt
    function.restype = ctypes.c_char_p
    return function(as_bytes(password), setting.encode()).decode()


def descrypt(password, salt="ab"):
    return crypt(password, salt)


def argon2(password, salt="saltsalt", m=8, t=1, p=1, kind="id"):
    data, text, size = as_bytes(password), ctypes.create_string_buffer(256), ctypes.c_size_t
    encode = getattr(library("libargon2.so.1"), f"argon2{kind}_hash_encoded")
    status = encode(
        t, m, p, data, size(len(data)), salt.encode(), size(len(salt)), size(16), text, size(256)
    )
    assert status == 0
    return text.value.decode()


def pbkdf2(password, salt="salt", rounds=2):
    digest = hashlib.pbkdf2_hmac("sha512", as_bytes(password), salt.encode(), rounds)
    return f"$pbkdf2-hmac-sha512${rounds}.{salt.encode().hex()}.{digest.hex()}"


FORMATS = {"NT": nt, "LM": lm, "descrypt": descrypt, "Argon2": argon2, "PBKDF2-HMAC-SHA512": pbkdf2}
