"""Prints `river.csv`: two years of a simulated river, whose true lags are known."""

import math
from datetime import date, timedelta
from random import Random

WARM_UP = 30
DAYS = 730


def main() -> None:
    random = Random(1)
    rain, upstream, downstream = [0.0] * 3, [5.0] * 3, [8.0] * 3
    print("date,rain_mm,upstream_flow,downstream_flow,air_temperature")
    for day in range(-WARM_UP, DAYS):
        summer = -math.cos(2 * math.pi * day / 365.25)
        is_wet = random.random() < 0.45 - 0.25 * summer
        rain.append(random.expovariate(1 / 6) if is_wet else 0.0)
        # Rain reaches the upper gauge after one day, and the lower one two days after that.
        upstream.append(2 + 0.6 * upstream[-1] + 0.25 * rain[-2] + random.gauss(0, 0.5))
        downstream.append(2 + 1.2 * upstream[-3] + random.gauss(0, 0.8))
        # The air shares the season with the rain, and nothing else.
        air = 10 + 8 * summer + random.gauss(0, 2)
        if day >= 0:
            today = date(2023, 1, 1) + timedelta(days=day)
            print(f"{today},{rain[-1]:.1f},{upstream[-1]:.2f},{downstream[-1]:.2f},{air:.1f}")


if __name__ == "__main__":
    main()
