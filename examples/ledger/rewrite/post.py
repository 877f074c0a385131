"""Posts the day's payments and interest to the accounts."""

import decimal
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

CODE_PAGE = "cp037"
ACCOUNT_BYTES, POSTING_BYTES = 48, 20
BALANCE_CENTS_MAX, POSTINGS_MAX = 10**11 - 1, 9_999


def unpack(raw: bytes) -> int:
    digits = raw.hex()
    return -int(digits[:-1]) if digits[-1] == "d" else int(digits[:-1])


def pack(number: int, size: int, plus: str = "f") -> bytes:
    return bytes.fromhex(f"{abs(number):0{2 * size - 1}}{'d' if number < 0 else plus}")


def read_records(name: str, size: int) -> list[bytes]:
    content = Path(name).read_bytes()
    return [content[at : at + size] for at in range(0, len(content), size)]


@dataclass
class Account:
    record: bytearray

    @property
    def balance_cents(self) -> int:
        return unpack(self.record[27:33])

    def post(self, posting: bytes) -> str | None:
        """Returns the reason if the posting is rejected."""
        if self.record[26:27].decode(CODE_PAGE) == "F":
            return "FROZEN"
        if posting[11:12].decode(CODE_PAGE) == "I":
            interest = Decimal(self.balance_cents * unpack(posting[12:15])).scaleb(-5)
            cents = int(interest.to_integral_value(decimal.ROUND_HALF_EVEN))
        else:
            cents = unpack(posting[12:17])
            if cents < 0 and self.balance_cents + cents + 100 * unpack(self.record[33:36]) < 0:
                return "NO FUNDS"
        if abs(self.balance_cents + cents) <= BALANCE_CENTS_MAX:
            self.record[27:33] = pack(self.balance_cents + cents, 6, plus="c")
        self.record[36:38] = min(int.from_bytes(self.record[36:38]) + 1, POSTINGS_MAX).to_bytes(2)
        self.record[38:43] = posting[6:11]
        return None


def main() -> None:
    accounts = [Account(bytearray(each)) for each in read_records("ACCOUNTS.DAT", ACCOUNT_BYTES)]
    by_id = {bytes(each.record[:6]): each for each in reversed(accounts)}
    postings, rejects = read_records("POSTINGS.DAT", POSTING_BYTES), []
    for number, posting in enumerate(postings, 1):
        account = by_id.get(posting[:6])
        if reason := account.post(posting) if account else "UNKNOWN":
            rejects.append(pack(number, 4) + posting[:6] + reason.ljust(8).encode(CODE_PAGE))
    Path("NEWMAST.DAT").write_bytes(b"".join(each.record for each in accounts))
    Path("REJECTS.DAT").write_bytes(b"".join(rejects))
    print(f"READ {len(postings):07} NOT POSTED {len(rejects):07}")


if __name__ == "__main__":
    main()
