"""The sources that the settings name, set to run with the service."""

from functools import partial
from pathlib import Path

from airahead.data.durations import DAY, MINUTE
from airahead.errors import InputError
from airahead.service.intake.intake import Intake
from airahead.service.intake.payloads.rows import Header
from airahead.service.intake.sources.lines import read_lines
from airahead.service.intake.sources.polls import OpenAqPoll, WeatherFile, WeatherPoll
from airahead.service.intake.sources.subscription import Subscription
from airahead.service.store.upkeep import thin


def add_sources(intake: Intake) -> list[Subscription]:
    service = intake.service
    config, schedule = service.config, service.schedule
    brokers = [(number, one) for number, one in enumerate((config.mqtt, *config.brokers)) if one]
    subscriptions = [Subscription(settings, intake, number) for number, settings in brokers]
    service.workers += [subscription.run for subscription in subscriptions]
    for port in config.serial:
        if port.header and not Header.of(port.header, intake.rules.columns(service.station_called(port.station))):
            raise InputError(f'serial: the header of {port.port} names too little. Write it like "pm25, temperature".')
    service.workers += [partial(read_lines, settings, intake) for settings in config.serial]
    schedule.every(MINUTE / 6, "imports", service.readings.catch_up)
    for number, settings in enumerate(config.openaq, 1):
        schedule.every(MINUTE, f"OpenAQ poll {number}", OpenAqPoll(service, settings))
    if isinstance(config.weather, Path):
        schedule.every(MINUTE, "weather", WeatherFile(service, config.weather))
    elif config.weather:
        schedule.every(MINUTE, "weather", WeatherPoll(service))
    if age := config.store.thin_after:
        schedule.every(DAY, "thinning", lambda: thin(service.database, service.readings, service.clock.now() - age))
        schedule.every(DAY, "weather's thinning", lambda: service.weather.thin(service.clock.now() - age))
    return subscriptions
