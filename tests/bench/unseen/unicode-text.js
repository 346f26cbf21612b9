const reviews = await callTool('reviews:list', {});
const complaints = reviews.filter(review => review.stars <= 2 && /late|leaks|не соответствует/i.test(review.text));
return {
  quoting: reviews.filter(review => review.text.includes('"')).length,
  digest: complaints.map(review => `${review.author} (${'★'.repeat(review.stars)}): ${review.text.replaceAll('\n', ' ')}`),
};
