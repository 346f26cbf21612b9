const { name, points } = await callTool('rides:track', { id: 'latest' });
const rad = degrees => (degrees * Math.PI) / 180;
const haversine = (a, b) => {
  const h = Math.sin(rad(b.lat - a.lat) / 2) ** 2 +
    Math.cos(rad(a.lat)) * Math.cos(rad(b.lat)) * Math.sin(rad(b.lon - a.lon) / 2) ** 2;
  return 2 * 6371 * Math.asin(Math.sqrt(h));
};
let km = 0, climb = 0, maxKmh = 0;
for (let i = 1; i < points.length; i++) {
  const prev = points[i - 1], point = points[i];
  const step = haversine(prev, point);
  km += step;
  climb += Math.max(0, point.ele - prev.ele);
  maxKmh = Math.max(maxKmh, (step / (point.t - prev.t)) * 3600);
}
const hours = (points.at(-1).t - points[0].t) / 3600;
const watts = points.reduce((sum, point) => sum + point.watts, 0) / points.length;
const round = value => Number(value.toFixed(2));
return { name, km: round(km), climb: round(climb), kmh: round(km / hours), maxKmh: round(maxKmh), watts: round(watts) };
