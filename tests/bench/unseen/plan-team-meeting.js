// User asked: find the best one-hour slots next week for the checkout team's planning meeting, within everyone's working hours.
const { members } = await callTool('calendar:list-attendees', { team: 'checkout' });
const freeBusy = await callTool('calendar:get-freebusy', {
  emails: members.map(m => m.email),
  timeMin: '2025-07-07T00:00:00Z',
  timeMax: '2025-07-12T00:00:00Z',
});

const MINUTE = 60 * 1000;
const DURATION = 60;
const toMinutes = hhmm => {
  const [h, m] = hhmm.split(':').map(Number);
  return h * 60 + m;
};

function availability(member, start) {
  const local = new Date(start + member.utcOffsetMinutes * MINUTE);
  const minutes = local.getUTCHours() * 60 + local.getUTCMinutes();
  if (minutes < toMinutes(member.workingHours.start) || minutes + DURATION > toMinutes(member.workingHours.end)) return 'off';
  const end = start + DURATION * MINUTE;
  const clashes = (freeBusy.calendars[member.email]?.busy ?? []).filter(b => Date.parse(b.start) < end && Date.parse(b.end) > start);
  if (clashes.length === 0) return 'free';
  return clashes.every(b => b.status === 'tentative') ? 'tentative' : 'busy';
}

const slots = [];
for (let t = Date.parse(freeBusy.timeMin); t < Date.parse(freeBusy.timeMax); t += 30 * MINUTE) {
  const people = members.map(m => ({ ...m, state: availability(m, t) }));
  const missing = people.filter(p => p.state === 'off' || p.state === 'busy');
  if (missing.some(p => !p.optional)) continue;
  slots.push({
    start: new Date(t).toISOString(),
    missing: missing.map(p => p.id),
    tentative: people.filter(p => p.state === 'tentative').map(p => p.id),
    localTimes: Object.fromEntries(members.map(m => [m.timeZone, new Date(t + m.utcOffsetMinutes * MINUTE).toISOString().slice(11, 16)])),
  });
}
slots.sort((a, b) => a.missing.length - b.missing.length || a.tentative.length - b.tentative.length);

return { candidates: slots.length, best: slots.slice(0, 3) };
