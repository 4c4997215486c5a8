/** How a call shares a thread and its memory with the calls of other namespaces. */
export interface Pace {
  /** Await this before work that may take long. The turn lasts until the call next waits for I/O. */
  turn(): Promise<void>;
  /** Await this before reading much of a reply. The room is the call's until it ends. */
  roomForLargeReply(): Promise<void>;
}

/** For a caller that shares nothing, such as a command. */
export const UNPACED: Pace = { turn: async () => {}, roomForLargeReply: async () => {} };
