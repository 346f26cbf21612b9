const { text } = await callTool('files:read', { path: 'signups.csv' });
const parseLine = line =>
  line.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/).map(cell => cell.trim().replace(/^"|"$/g, '').replaceAll('""', '"'));
const [header, ...rows] = text.trim().split('\n').map(parseLine);
const quote = cell => (/[",]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
const seen = new Set();
const invalid = [];
const students = [header.join(',')];
for (const [rawEmail, organisation, town, ticket, registered] of rows) {
  const email = rawEmail.toLowerCase();
  if (!/^[^\s@]+@[^\s@]+\.\w+$/.test(email)) { invalid.push(rawEmail); continue; }
  if (seen.has(email)) continue;
  seen.add(email);
  if (ticket.toLowerCase() !== 'student') continue;
  const [day, month, year] = registered.split('/');
  const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  students.push([email, organisation, town, 'student', date].map(quote).join(','));
}
return { rows: rows.length, unique: seen.size, invalid, studentsCsv: students.join('\n') };
