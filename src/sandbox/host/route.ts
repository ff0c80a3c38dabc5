/** The parameters in a path, or nothing if the path is another route's. */
export type RouteMatcher = (path: string) => Record<string, string> | undefined;

const parameter = /^\{(?<rest>\*{1,2})?(?<name>[a-z_]\w*)(?::(?<constraint>\w+))?(?<optional>\?)?\}$/i;

const constraints = new Map([
  ['int', '-?\\d+'],
  ['alpha', '[a-z]+'],
  ['guid', '[\\da-f]{8}(?:-[\\da-f]{4}){3}-[\\da-f]{12}'],
]);

/** Compiles an ASP.NET route template: `items/{id:int}/{part?}`, `report/{*rest}`. */
export function compileRoute(prefix: string, template: string): RouteMatcher {
  // Azure's test is this blunt too: it refuses `administrators`, whatever the prefix.
  if (/^\/*(admin|runtime)/i.test(template)) {
    throw new Error(`The route ${template} is reserved: Azure keeps all that start with admin or runtime.`);
  }
  const segments = `${prefix}/${template}`.split('/').filter(Boolean);
  const pattern = new RegExp(`^${segments.map(segmentPattern).join('')}/?$`, 'i');

  return (path) => {
    const match = pattern.exec(path);
    if (!match) return undefined;
    const captured = Object.entries<string | undefined>(match.groups ?? {});
    return Object.fromEntries(captured.flatMap(([name, value]) => (value ? [[name, decode(value)]] : [])));
  };
}

function segmentPattern(segment: string): string {
  if (!segment.includes('{')) return `/${segment.replace(/\W/g, '\\$&')}`;

  const { rest, name, constraint, optional } = parameter.exec(segment)?.groups ?? {};
  const value = constraint ? constraints.get(constraint) : '[^/]+';
  if (!name || !value) throw new Error(`The local host does not understand ${segment} in a route.`);
  if (rest) return `(?:/(?<${name}>.*))?`;
  return `(?:/(?<${name}>${value}))${optional ?? ''}`;
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
