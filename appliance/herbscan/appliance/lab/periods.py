"""The stretch of days that a list covers, so that it costs the same in an old lab as in a young one."""

from datetime import date, timedelta

from sqlalchemy import ColumnElement, FromClause

from herbscan.appliance import clock
from herbscan.appliance.lab.schema import standings
from herbscan.appliance.lab.search import PLACES_A_DAY

USUAL_DAYS = 90


def days_ago(days: int = USUAL_DAYS) -> date:
    return clock.now().date() - timedelta(days=days)


def scanned_since(day: date, index: FromClause = standings) -> ColumnElement[bool]:
    return index.c.place >= day.toordinal() * PLACES_A_DAY


def day_of(place: int) -> date:
    return date.fromordinal(place // PLACES_A_DAY)
