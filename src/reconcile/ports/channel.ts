import type { Delivery } from './forge.ts';

/** All of it is plain text, which a channel must not take for markup. */
export interface ChatMessage {
  readonly tone: 'bad' | 'warn' | 'good';
  /** In our own words alone, so that it can be sent when the rest cannot. */
  readonly title: string;
  readonly lines: readonly string[];
  readonly links: readonly { readonly label: string; readonly url: string }[];
}

/** A chat channel. No call waits or retries, and no outcome holds its address, which is a secret. */
export interface Channel {
  readonly name: 'slack' | 'teams';
  /** Changes with the address, and is too short to tell anything of it. */
  readonly addressTag: string;
  /** `refused` says that the fault may lie with this message. */
  post(message: ChatMessage): Promise<Delivery>;
}
