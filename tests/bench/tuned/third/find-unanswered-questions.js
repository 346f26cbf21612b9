const [history, users] = await Promise.all([
  callTool('slack:conversationsHistory', { channel: 'C0HELP', limit: 500 }),
  callTool('slack:usersList', {}),
]);
const names = Object.fromEntries(users.members.map((u) => [u.id, u.name]));
const plain = (text) => text
  .replace(/<@(\w+)>/g, (_, id) => `@${names[id] ?? id}`)
  .replace(/<https?:[^|>]+\|([^>]+)>/g, '$1')
  .replace(/\s+/g, ' ');
const questions = history.messages.filter((m) => !m.subtype && m.text.includes('?'));
const unanswered = questions
  .filter((m) => !(m.reply_users || []).some((id) => id !== m.user))
  .filter((m) => !m.reactions?.some((r) => r.name === 'white_check_mark'))
  .sort((a, b) => parseFloat(a.ts) - parseFloat(b.ts));
return {
  questions: questions.length,
  unanswered: unanswered.length,
  oldest: unanswered.slice(0, 12).map((m) => ({
    from: names[m.user],
    asked: new Date(parseFloat(m.ts) * 1000).toISOString().slice(0, 16),
    text: plain(m.text).slice(0, 140),
    link: `https://chat.example.com/archives/C0HELP/p${m.ts.replace('.', '')}`,
  })),
};
