const stations = await callTool('chargers:list', { country: 'GB' });
const features = stations
  .filter(station => station.status === 'active')
  .map(({ id, street, town, lat, lng, connectors }) => {
    const maxKw = Math.max(...connectors.map(connector => connector.kw));
    const plugs = [...new Set(connectors.map(connector => connector.type))];
    return {
      type: 'Feature',
      id,
      geometry: { type: 'Point', coordinates: [lng, lat] },
      properties: { address: `${street}, ${town}`, bays: connectors.length, plugs, maxKw, rapid: maxKw >= 50 },
    };
  });
return { type: 'FeatureCollection', features };
