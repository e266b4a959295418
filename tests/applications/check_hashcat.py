"""hashcat recovers a made-up password from hashes that are made here."""

import hashlib
from pathlib import Path

from checks import Tally, run

PASSWORD = "loom42"
Path("words.txt").write_text("\n".join(f"loom{number}" for number in range(1000)))
MASK, WORDS = ["--attack-mode=3", "?l?lom?d?d"], ["--attack-mode=0", "words.txt"]

tally = Tally()
for name, mode, attack in ("md5", 0, MASK), ("sha256", 1400, WORDS), ("sha512", 1700, MASK):
    digest = hashlib.new(name, PASSWORD.encode()).hexdigest()
    options = [f"--hash-type={mode}", "--opencl-device-types=1", "--potfile-disable", "--quiet"]
    ok, output = run(["hashcat", *options, digest, *attack])
    tally.check(name, ok and f"{digest}:{PASSWORD}" in output, output.strip())
tally.finish()
