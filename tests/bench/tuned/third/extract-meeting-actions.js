const meeting = await callTool('meetings:getTranscript', { meetingId: '88120045', format: 'vtt' });
const seconds = (stamp) => stamp.split(':').reduce((total, part) => total * 60 + Number(part), 0);
const cues = meeting.content.trim().split(/\n\n+/).slice(1).map((block) => {
  const [, timing, ...body] = block.split('\n');
  const [start, end] = timing.split(' --> ');
  const [, speaker, text] = body.join(' ').match(/^<v ([^>]+)>(.*)<\/v>$/);
  return { at: start.slice(0, 8), duration: seconds(end) - seconds(start), speaker, text };
});
const speakers = {};
const actions = [];
for (const { at, duration, speaker, text } of cues) {
  const stats = (speakers[speaker] ||= { seconds: 0, words: 0, questions: 0 });
  stats.seconds += duration;
  stats.words += text.split(/\s+/).length;
  stats.questions += (text.match(/\?/g) || []).length;
  const promise = text.match(/\b(?:I'll|I will|let me)\s+([^.?!]+)/i);
  if (promise) {
    const due = promise[1].match(/\bby (tomorrow|\w+day|next week)\b/i);
    actions.push({ at, owner: speaker, task: promise[1], due: due ? due[1] : null });
  }
}
return {
  topic: meeting.topic,
  talkTime: Object.entries(speakers)
    .sort(([, a], [, b]) => b.seconds - a.seconds)
    .map(([name, s]) => `${name}: ${(s.seconds / 60).toFixed(1)} min, ${s.words} words, ${s.questions} questions`),
  actions: actions.slice(0, 30),
};
