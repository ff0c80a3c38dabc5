/** A chat channel. */
export interface Channel {
  readonly name: string;
}
