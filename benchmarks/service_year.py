"""The service's memory over a simulated year. Linux only.

    python benchmarks/service_year.py [--days 365] [--every 1] [--minutes 10] [--reports 6h]
                                      [--retraining 7d] [--model auto] [--weather]

The service runs in a process of its own, whose clock this one drives, with Mosquitto on loopback. At each stop,
sixteen outdoor stations and four rooms post their readings over HTTP, and two forecasts are read; once a week, so are
the dashboard and the metrics. Reports and retraining have processes of their own, whose memory is not counted.
"""

import argparse
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

from airahead.service.interpreter import tune_polars

STATIONS, ROOMS, TOKEN = 16, [f"Room {number}" for number in range(4)], "a-token-for-the-benchmark"


def serve(state, port, start, retraining, model, reports, broker_port, weather):
    tune_polars()
    from airahead.service.assembly import assemble
    from airahead.service.clock import DrivenClock
    from airahead.service.config import checked_config
    from airahead.service.process import run

    settings = {"state": state, "timezone": "Europe/Berlin", "http": {"port": port}}
    settings |= {
        "retraining": {"model": model, "every": retraining} if retraining else {"enabled": False},
        "mqtt": {"host": "127.0.0.1", "port": broker_port},
        "limits": {"future": "365d"},  # The readings come before the clock moves on.
    }
    settings["report"] = {"every": reports}
    settings["stations"] = {name: {"kind": "indoor", "outdoor_station": "Park"} for name in ROOMS}
    clock = DrivenClock(datetime.fromisoformat(start))
    assembly = assemble(checked_config(settings), clock)

    def follow():
        issued = clock.time
        for line in sys.stdin:
            clock.time = datetime.fromisoformat(line.strip())
            while weather and issued <= clock.time:
                assembly.service.weather.add(weather_run(issued, set(assembly.service.readings.stations) - set(ROOMS)))
                issued += timedelta(hours=6)
            for _ in range(2):  # A job that had its turn during the cycle gets another.
                assembly.service.schedule.run_due()
                clock.advance(timedelta(seconds=1))
            print(flush=True)
        os.kill(os.getpid(), signal.SIGTERM)

    assembly.service.workers.append(follow)
    run(assembly)


def weather_run(issued, stations):
    """As large as a poll of Open-Meteo's, which asks for no room without coordinates. The values are made up."""
    import polars as pl

    usual = {"temperature": 9, "humidity": 70, "dew_point": 4, "pressure": 1010, "wind_speed": 3}
    usual |= {"wind_direction": 200, "rain": 0}
    times = pl.datetime_range(issued - timedelta(days=1), issued + timedelta(days=9), "1h", eager=True)
    return (
        pl.DataFrame({"issued": issued, "time": times})
        .join(pl.DataFrame({"station": sorted(stations)}, {"station": pl.String}), how="cross")
        .join(pl.DataFrame({"variable": list(usual), "value": list(map(float, usual.values()))}), how="cross")
    )


def megabytes(process, field):
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith(field))


def disk_megabytes(state):
    """The readings, the weather, the other tables, and the reports."""
    pages = "SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_schema USING (name) GROUP BY tbl_name"
    with closing(sqlite3.connect(Path(state, "airahead.sqlite"))) as store:
        sizes = dict(store.execute(pages))
    tables = sizes.pop("readings"), sizes.pop("weather"), sum(sizes.values())
    return [size / 1e6 for size in (*tables, sum(file.stat().st_size for file in Path(state).glob("reports/*")))]


def main():
    environment = os.environ | {"AIRAHEAD_TOKEN": TOKEN}
    import httpx
    import polars as pl

    import airahead

    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from served import Mosquitto, free_port

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--every", type=int, default=1, help="Hours between the clock's stops.")
    parser.add_argument("--minutes", type=int, default=10, help="Between a station's readings.")
    parser.add_argument("--retraining", default="", metavar="EVERY", help="Default: never.")
    parser.add_argument("--model", default="auto", help="To retrain.")
    parser.add_argument("--weather", action="store_const", const="yes", default="", help="A run every six hours.")
    parser.add_argument("--reports", default="6h", metavar="EVERY")
    options = parser.parse_args()
    network, port = airahead.simulate_network(stations=STATIONS, days=options.days), free_port()
    stride, (start, end) = timedelta(hours=options.every), network.span
    within = pl.DataFrame({"minute": range(0, 60, options.minutes)})
    rooms = pl.concat(
        airahead.simulate_room(options.days, seed=seed).table.select(
            pl.col("variable").cast(pl.String), "time", "value", station=pl.lit(name)
        )
        for seed, name in enumerate(ROOMS)
    )
    client = httpx.Client(
        base_url=f"http://127.0.0.1:{port}/api/v1",
        headers={"Authorization": f"Bearer {TOKEN}"},
        trust_env=False,
        timeout=600,
    )
    with tempfile.TemporaryDirectory() as state, closing(Mosquitto(Path(state, "broker"))) as broker:
        broker.start()
        command = [sys.executable, __file__, "serve", state, str(port), start.isoformat(), options.retraining]
        command += [options.model, options.reports, str(broker.port), options.weather]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, env=environment, **pipes) as service:

            def move_to(time):
                print(time.isoformat(), file=service.stdin, flush=True)
                assert service.stdout.readline()

            print("Day  Memory MB  Peak MB  Readings MB  Weather MB  Other tables MB  Reports MB  Forecasts")
            move_to(start)
            origins, stat = set(), Path(f"/proc/{service.pid}/stat")
            for stop in range(1, (end - start) // stride + 2):
                now = start + stop * stride
                hours = network.table.filter(pl.col("time").is_between(now - stride, now, "left"))
                # A little wobble, or each hour would look like a stuck sensor.
                rows = hours.join(within, how="cross").select(
                    "station",
                    "variable",
                    time=(pl.col("time") + pl.duration(minutes="minute")).dt.to_string("%+"),
                    value=pl.col("value") * (1 - pl.col("minute") / 6000),
                )
                indoors = rooms.filter(pl.col("time").is_between(now - stride, now, "left"))
                for table in (rows, indoors.with_columns(pl.col("time").dt.to_string("%+"))):
                    for part in table.iter_slices(1000):
                        client.post("/readings", content=part.write_json()).raise_for_status()
                move_to(now)
                served = client.get("/forecast", params={"station": network.stations[stop % STATIONS]})
                for reply in (served, client.get("/forecast", params={"station": ROOMS[0]})):
                    origins |= {row["origin"] for row in reply.json()[:1]} if reply.is_success else set()
                if stop * options.every % 168 < options.every:
                    client.get(f"http://127.0.0.1:{port}/dashboard/network").raise_for_status()
                    client.get(f"http://127.0.0.1:{port}/metrics").raise_for_status()
                if not (now - start) % timedelta(days=30) or now > end:
                    assert served.is_success or "24 hours" in served.text
                    disk = "{:11.0f}  {:10.0f}  {:15.1f}  {:10.0f}".format(*disk_megabytes(state))
                    memory, peak = megabytes(service, "VmRSS"), megabytes(service, "VmHWM")
                    print(f"{(now - start).days:3}  {memory:9.0f}  {peak:7.0f}  {disk}  {len(origins):9}", flush=True)
            print("Retraining:", dict(Counter(event["outcome"] for event in client.get("/models").json()["events"])))
            seconds = [int(ticks) / os.sysconf("SC_CLK_TCK") for ticks in stat.read_text().split()[13:17]]
            print(f"CPU: {sum(seconds[:2]):.0f} s, and {sum(seconds[2:]):.0f} s in reports and retraining")


if __name__ == "__main__":
    serve(*sys.argv[2:]) if sys.argv[1:2] == ["serve"] else main()
