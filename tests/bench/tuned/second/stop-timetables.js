const trips = await callTool('transit:trips', { service: 'weekday' });
const clock = m => `${String(Math.floor(m / 60)).padStart(2, '0')}:${String(m % 60).padStart(2, '0')}`;
const byStop = {};
for (const trip of trips) {
  // Nothing departs from the last stop of a trip.
  for (const { stop, minute } of trip.stops.slice(0, -1)) {
    (byStop[stop] ??= []).push({ time: clock(minute), route: trip.route, to: trip.headsign, stepFree: trip.stepFree });
  }
}
return Object.entries(byStop).map(([stop, departures]) => {
  departures.sort((a, b) => a.time.localeCompare(b.time));
  return { stop, first: departures[0].time, last: departures.at(-1).time, departures };
});
