const { hourly } = await callTool('weather:getHourlyForecast', { latitude: 47.4, longitude: 8.5, days: 5 });
const days = [...new Set(hourly.time.map((t) => t.slice(0, 10)))];
// Pouring starts at 07:00 and needs ten dry, mild and calm hours.
return days.map((date) => {
  const from = hourly.time.indexOf(`${date}T07:00`);
  const peak = (field) => Math.max(...hourly[field].slice(from, from + 10));
  const problems = [
    peak('precipitation_probability') > 30 && `rain risk ${peak('precipitation_probability')}%`,
    peak('temperature_2m') > 29 && `too hot at ${peak('temperature_2m')}°C`,
    peak('wind_gusts_10m') > 40 && `gusts of ${peak('wind_gusts_10m')} km/h`,
  ].filter(Boolean);
  return { date, suitable: !problems.length, high: peak('temperature_2m'), reason: problems.join(', ') || null };
});
