/** Sends a description of the adapter that the contenders will get, or null if there is none. */
export default async function describeAdapter(_args, send) {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) return send(null);
  const { vendor, architecture, device, description, isFallbackAdapter } = adapter.info;
  const name = [vendor, architecture, device, description].filter(Boolean).join(', ');
  return send({ name, software: isFallbackAdapter || /swiftshader|llvmpipe|software/i.test(name) });
}
