/** Whether the long cases run too, as they do in `npm run test:full`. */
export const FULL = Boolean(process.env.SERIN_FULL);
