"""The auditor's candidates, hash lines, pot files and sessions, on random cases."""

import base64
import itertools
import json
import re
import string

from audit.auditor import Auditor
from audit.oracles import nt
from seeded import as_saved, awkward_text, cases

CLASSES = {"?d": string.digits, "?h": "0123456789abcdef", "??": "?", "[c-a]": "abc", r"\x41": "A"}
CRYPT_DIGITS = "./" + string.digits + string.ascii_uppercase + string.ascii_lowercase


def random_mask(rng):
    """Its flags, and all that it stands for. Characters take from one to four bytes."""
    flags, mask, sets = [], "", []
    for place in range(1, rng.randint(2, 4)):
        members = rng.choices("ab0-]?[\\ éöß€₭😀😁🙂", k=rng.randint(1, 7))
        spelt = "".join("\\" + member for member in members)
        form = rng.randrange(3)
        if form == 0:
            spelling, members = rng.choice(list(CLASSES.items()))
        elif form == 1:
            spelling = f"[{spelt}]"
        else:
            flags.append(f"-{place}={spelt}")
            spelling = f"?{place}"
        mask += spelling
        sets.append(set(members))
    return [*flags, f"--mask={mask}"], sorted(map("".join, itertools.product(*sets)))


def test_any_split_of_a_mask_gives_each_candidate_once(tmp_path):
    audit = Auditor(tmp_path)
    for rng in cases(25):
        flags, expected = random_mask(rng)
        flags += rng.choice([[], ["--format=NT"], ["--format=Argon2"]])
        nodes = rng.choice([1, 2, 7, 1000])
        cuts = sorted({0, nodes, *rng.choices(range(nodes), k=3)})
        shares = [f"--node={low + 1}-{high}/{nodes}" for low, high in itertools.pairwise(cuts)]
        found = [line for share in shares for line in audit.candidates(*flags, share)]
        assert sorted(found) == expected, flags


def test_a_mask_gives_just_the_candidates_that_fit(tmp_path):
    audit = Auditor(tmp_path)
    for rng in cases(10):
        sets = [rng.sample("aé€😀b₭", rng.randint(1, 3)) for _ in range(6)]
        sets.insert(rng.randrange(7), ["x" * rng.randint(105, 119)])
        mask = "".join(f"[{''.join(each)}]" if len(each) > 1 else each[0] for each in sets)
        words = map("".join, itertools.product(*sets))
        expected = sorted(word for word in words if len(word.encode()) <= 125)
        assert sorted(audit.candidates(f"--mask={mask}", "--format=Argon2")) == expected


def test_a_word_list_reads_the_same_from_any_editor(tmp_path):
    """The lists are long enough for characters and line ends to straddle two reads."""
    audit = Auditor(tmp_path)
    for rng in cases(6):
        words = ["w" + awkward_text(rng, 4) for _ in range(20_000)]
        (tmp_path / "words").write_bytes(as_saved(rng, words))
        assert audit.candidates("--wordlist=words") == words


def random_nt(rng):
    digits = rng.randbytes(16).hex()
    return rng.choice([digits, digits.upper(), f"$nt${digits}"]), f"$NT${digits}"


def random_lm(rng):
    digits = rng.randbytes(8).hex()
    return rng.choice([f"$LM${digits.upper()}", digits + "aad3b435b51404ee"]), f"$LM${digits}"


def random_descrypt(rng):
    text = "".join(rng.choices(CRYPT_DIGITS, k=12)) + rng.choice(CRYPT_DIGITS[::4])
    return text, text


def random_argon2(rng):
    lanes = rng.randint(1, 255)
    costs = [f"m={rng.randint(8 * lanes, 2**32 - 1)}", f"t={rng.randint(1, 99)}", f"p={lanes}"]
    start = f"$argon2{rng.choice(['d', 'i', 'id'])}${rng.choice(['', 'v=16$', 'v=19$'])}"
    end = "".join(
        "$" + base64.b64encode(rng.randbytes(rng.randint(least, 256))).decode() for least in (8, 4)
    )
    return start + ",".join(rng.sample(costs, 3)) + end, start + ",".join(costs) + end.replace(
        "=", ""
    )


def random_pbkdf2(rng):
    salt, key = rng.randbytes(rng.randint(0, 256)).hex(), rng.randbytes(rng.randint(8, 64)).hex()
    fields = f"{rng.randint(1, 2**32 - 1)}.{salt}.{key}"
    spellings = [f"grub.pbkdf2.sha512.{fields.upper()}", "$ml$" + fields.replace(".", "$")]
    return rng.choice(spellings), f"$pbkdf2-hmac-sha512${fields}"


# Each gives a hash in any spelling, and as the pot file has it.
HASHES = {
    "NT": random_nt,
    "LM": random_lm,
    "descrypt": random_descrypt,
    "Argon2": random_argon2,
    "PBKDF2": random_pbkdf2,
}


def unquoted(text):
    quoted = re.fullmatch(r"\$HEX\[(.*)\]", text)
    return bytes.fromhex(quoted[1]).decode() if quoted else text


def test_hashes_and_passwords_come_back_as_they_went_in(tmp_path):
    audit = Auditor(tmp_path)
    for rng, (name, make) in zip(cases(10), itertools.cycle(HASHES.items()), strict=False):
        hashes = {f"u{number}": make(rng) for number in range(300)}
        known = rng.sample(sorted(hashes), 100)
        passwords = {login: awkward_text(rng, more="\n\r\0\t\033") for login in known}
        lines = [f"{login}:{spelt}" for login, (spelt, _) in hashes.items()]
        pot = [f"{hashes[login][1]}:$HEX[{passwords[login].encode().hex()}]" for login in known]
        (tmp_path / "h").write_bytes(as_saved(rng, lines))
        (tmp_path / "pot").write_bytes(as_saved(rng, pot))
        flags = ["h", f"--format={name}", "--pot=pot"]
        left = [f"{login}:{text}" for login, (_, text) in hashes.items() if login not in passwords]
        assert audit(*flags, "--show=left").stdout.splitlines() == left
        weak = audit.json(*flags, "--report", "--show-passwords")["weak"]
        assert {each["login"]: unquoted(each["password"]) for each in weak} == passwords


def test_a_restore_tries_all_that_follows_its_position(tmp_path):
    """Every candidate is a password, so the pot file shows which were tried."""
    audit = Auditor(tmp_path)
    for rng in cases(6):
        flags, _ = random_mask(rng)
        order = audit.candidates(*flags, "--format=NT")
        hashes = audit.write("h" + awkward_text(rng).replace("/", ""), *map(nt, order), nt("none"))
        audit(*flags, "--devices=cpu", "--session=s", "--", hashes)
        assert audit.found() == sorted(order)
        session, position = json.loads((tmp_path / "s.rec").read_text()), rng.randrange(len(order))
        session["standing"] |= {"complete": False, "position": position}
        audit.write("s.rec", json.dumps(session))
        audit.pot.unlink()
        audit("--restore=s", f"--threads={rng.randint(1, 3)}")
        assert audit.found() == sorted(order[position:]), flags
        audit.pot.unlink()
