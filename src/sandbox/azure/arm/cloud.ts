import type { Settings } from '../options.ts';
import type { Cloud } from './model.ts';
import { createOperations } from './operations.ts';
import { typeOf } from './registry.ts';
import { createStore } from './store.ts';

export function createCloud(settings: Settings): Cloud {
  let counter = 0;
  return {
    settings,
    store: createStore(typeOf),
    operations: createOperations(settings.now),
    typeOf,
    next: () => ++counter,
  };
}
