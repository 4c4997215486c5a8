// expr-lang, the language of conditions. docs/conditions.md describes it.
export { childrenOf, isOrdering, type Node, nodesOf } from './ast.ts';
export { ExprError, excerpt, type Span } from './error.ts';
export { evaluate, evaluateCondition, evaluateTime } from './evaluate.ts';
export { parse } from './parse.ts';
