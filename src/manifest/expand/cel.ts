import { Environment, type ASTNode } from '@marcbachmann/cel-js';
import { withFunctions } from './functions.ts';
import { meter, type Evaluator, type Spend } from './meter.ts';

/** A name, then keys below it: `vars.teams.orders`. */
export type Reference = readonly [string, ...string[]];

export interface Expression {
  readonly evaluate: (context: Record<string, unknown>) => unknown;
  /** All that it names in full. */
  readonly references: readonly Reference[];
  /** It is its one reference, and nothing more. */
  readonly isReference: boolean;
}

export function referenceIn(ast: ASTNode): Reference | undefined {
  if (ast.op === 'id') return [ast.args];
  if (ast.op !== '.' && ast.op !== '[]') return undefined;
  const [above, key] = [referenceIn(ast.args[0]), ast.op === '.' ? ast.args[1] : ast.args[1].args];
  const isWrittenOut = ast.op === '.' || ast.args[1].op === 'value';
  return above && isWrittenOut && typeof key === 'string' ? [...above, key] : undefined;
}

function referencesIn(part: unknown): Reference[] {
  if (Array.isArray(part)) return part.flatMap(referencesIn);
  if (typeof part !== 'object' || part === null || !('op' in part)) return [];
  const reference = referenceIn(part as ASTNode);
  return reference ? [reference] : referencesIn((part as ASTNode).args);
}

interface Checker {
  check: (ast: ASTNode, context: unknown) => unknown;
}

/** Compiles expressions over these names. What it cannot parse or type, it throws the library's error for. */
export function compiler(names: readonly string[], spend: Spend): (source: string) => Expression {
  const environment = withFunctions(
    new Environment({ homogeneousAggregateLiterals: false, enableOptionalTypes: true }),
  );
  for (const name of names) environment.registerVariable(name, 'dyn');
  // A macro is the library's way to hand out its evaluator.
  let isMetered = false;
  environment.registerFunction('metered(ast): dyn', ({ args: [ast] }: { args: [ASTNode] }) => ({
    async: false,
    typeCheck: (checker: Checker, _macro: unknown, context: unknown) => checker.check(ast, context),
    evaluate(evaluator: Evaluator, _macro: unknown, context: unknown) {
      if (!isMetered) meter(evaluator, spend);
      isMetered = true;
      return evaluator.run(ast, context);
    },
  }));

  return (source) => {
    const parsed = environment.parse(source);
    const [{ ast }, { error }] = [parsed, parsed.check()];
    if (error) throw error;
    return {
      evaluate: environment.parse(`metered(${source}\n)`),
      references: referencesIn(ast).filter(([name]) => names.includes(name)),
      isReference: referenceIn(ast) !== undefined,
    };
  };
}
