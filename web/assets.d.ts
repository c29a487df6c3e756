/** The build inlines these files as base64. */
declare module '*.gz' {
  const base64: string;
  export default base64;
}
