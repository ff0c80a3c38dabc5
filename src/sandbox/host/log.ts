export type LogLevel = 'trace' | 'debug' | 'information' | 'warning' | 'error' | 'critical';

export interface LogEntry {
  readonly level: LogLevel;
  readonly message: string;
  /** Absent for what is logged outside any function. */
  readonly functionName?: string;
}

export type Log = (entry: LogEntry) => void;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
