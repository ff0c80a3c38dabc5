/** One thing that `trueup doctor` found. */
export interface Check {
  readonly subject: string;
  readonly outcome: 'ok' | 'warning' | 'failed';
  /** Unless all is well: what is wrong, then the way out. */
  readonly message: string;
}

const checkWith =
  (outcome: Check['outcome']) =>
  (subject: string, message: string): Check => ({ subject, outcome, message });

export const fine = checkWith('ok');
export const warning = checkWith('warning');
export const failed = checkWith('failed');
