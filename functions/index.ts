import './approve.ts';
import './health.ts';
import './resync.ts';
import './status.ts';
import './timer.ts';
import './webhook.ts';
import './work.ts';
