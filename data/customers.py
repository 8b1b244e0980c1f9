"""Simulate one month of a provider's customers. Usage: python customers.py 1|2

In the second month the fees have risen, a contract has a new label, ages are often missing, and the
calls to the help desk no longer follow the age.
"""

import math
import random
import sys

ROWS = 800
TOWNS = {
    "Ash": "North",
    "Birch": "North",
    "Cedar": "East",
    "Elm": "East",
    "Fir": "West",
    "Oak": "West",
}

month = int(sys.argv[1])
random.seed(month)
print("town,county,age,contract,fee,fee_with_tax,calls,refund,churn")
for _ in range(ROWS):
    town, age = random.choice(list(TOWNS)), random.randint(18, 80)
    is_monthly = random.random() < 0.55
    fee = random.gauss(50 if is_monthly else 42, 10)
    # The youngest and the oldest call most.
    caller = age if month == 1 else random.randint(18, 80)
    calls = max(0, round(random.gauss(1 + ((caller - 49) / 13) ** 2, 1)))
    churns = random.random() < 1 / (1 + math.exp(2.4 - 1.6 * is_monthly - (fee - 46) / 15))
    refund = round(random.uniform(5, 40)) if churns and random.random() < 0.6 else 0
    contract = "yearly" if not is_monthly else "monthly" if month == 1 else "flexible"
    if month == 2:
        fee, age = 1.1 * fee, age if random.random() < 0.85 else ""
    cells = [town, TOWNS[town], age, contract, f"{fee:.2f}", f"{1.2 * fee:.1f}", calls, refund]
    print(*cells, "yes" if churns else "no", sep=",")
