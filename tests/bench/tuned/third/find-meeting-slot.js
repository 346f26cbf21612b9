const attendees = [1, 2, 3, 4, 5].map((n) => `user${n}@example.com`);
const { calendars } = await callTool('calendar:freeBusy', {
  timeMin: '2025-07-01T00:00:00Z',
  timeMax: '2025-07-05T00:00:00Z',
  items: attendees.map((id) => ({ id })),
});
const HALF_HOUR = 30 * 60 * 1000;
const slots = [];
for (let day = 1; day <= 4; day++) {
  for (let start = Date.UTC(2025, 6, day, 9); start <= Date.UTC(2025, 6, day, 16); start += HALF_HOUR) {
    const end = start + 2 * HALF_HOUR;
    const conflicts = attendees.filter((email) =>
      calendars[email].busy.some((b) => new Date(b.start).getTime() < end && new Date(b.end).getTime() > start));
    slots.push({ start: new Date(start).toISOString(), conflicts });
  }
}
return {
  everyoneFree: slots.filter((s) => s.conflicts.length === 0).map((s) => s.start),
  fallbacks: slots.filter((s) => s.conflicts.length === 1).slice(0, 5),
};
