"""Print the first year of a calendar, and then the start of each of its occurrences in that year."""

import sys
from datetime import UTC, date, datetime
from pathlib import Path

import icalendar
import recurring_ical_events


def written(start: date) -> str:
    """Give a zoned time in UTC, and any other as its wall clock."""
    if not isinstance(start, datetime):
        return f"{start.isoformat()}T00:00:00"
    return (start.astimezone(UTC) if start.tzinfo else start).strftime("%Y-%m-%dT%H:%M:%S")


def main() -> None:
    """Expand the file on the command line with recurring-ical-events."""
    calendar = icalendar.Calendar.from_ical(Path(sys.argv[1]).read_bytes())
    calendar.subcomponents = [part for part in calendar.subcomponents if not part.errors]
    year = max(min(event.start.year for event in calendar.events), 2001)
    events = recurring_ical_events.of(calendar).between(date(year - 1, 12, 1), date(year + 1, 2, 1))
    starts = [written(event.decoded("DTSTART")) for event in events if event.get("STATUS") != "CANCELLED"]
    sys.stdout.write("\n".join([str(year), *sorted(start for start in starts if start.startswith(str(year)))]))


if __name__ == "__main__":
    main()
