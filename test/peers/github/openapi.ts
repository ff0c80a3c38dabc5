import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';

// Importing the package would load every edition, some 400 MB.
const file = createRequire(import.meta.url).resolve('@octokit/openapi/generated/api.github.com.json');

/** OpenAPI allows `nullable` where there is no `type`, and ajv does not. */
function spellOutNull(_key, value) {
  if (value?.nullable !== true) return value;
  const { nullable, ...schema } = value;
  return { anyOf: [{ type: 'null' }, schema] };
}
const { paths, components } = JSON.parse(readFileSync(file, 'utf8'), spellOutNull);

const ajv = addFormats(new Ajv({ strict: false, validateSchema: false, logger: false, inlineRefs: false }));
for (const [name, schema] of Object.entries(components.schemas)) {
  // Each is compiled only when something refers to it.
  ajv.addSchema(relink(schema), name);
}

function relink(schema) {
  return JSON.parse(JSON.stringify(schema).replaceAll('#/components/schemas/', ''));
}

function follow(node) {
  const [, , section, name] = node?.$ref?.split('/') ?? [];
  return name ? components[section][name] : node;
}

const validators = new Map();
function violationsOf(schema, value, subject) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(relink(schema)));
  const validate = validators.get(schema);
  return validate(value) ? [] : [ajv.errorsText(validate.errors, { dataVar: subject })];
}

// A literal segment wins over a parameter, as issues/comments/{id} does over issues/{number}/comments.
const templates = Object.keys(paths)
  .sort((a, b) => a.split('{').length - b.split('{').length)
  .map((template) => ({
    template,
    pattern: new RegExp(`^/api/v3${template.replace(/\{.+?\}/g, '[^/]+')}$`),
  }));

const schemaOf = (message) => follow(message)?.content?.['application/json']?.schema;

/** Where a request or its reply departs from GitHub's description of its API. */
export function violations({ method, path, status, requestBody, replyBody }) {
  const url = new URL(path, 'http://127.0.0.1');
  const operation = templates
    .filter(({ pattern }) => pattern.test(url.pathname))
    .map(({ template }) => paths[template][method.toLowerCase()])
    .find(Boolean);
  if (!operation) return [`${method} ${path}: no such operation`];

  // Errors such as 401 are described once for all operations.
  const replySchema =
    status < 400 ? schemaOf(operation.responses[status]) : components.schemas['basic-error'];
  const isRightlyEmpty = status === 204 && operation.responses[status] && !replyBody;
  const unexplained = isRightlyEmpty ? [] : [`no reply ${status}`];
  return [
    ...queryViolations(operation, url.searchParams),
    ...(requestBody ? bodyViolations(schemaOf(operation.requestBody), JSON.parse(requestBody)) : []),
    ...(replySchema ? violationsOf(replySchema, JSON.parse(replyBody), 'reply') : unexplained),
  ].map((violation) => `${method} ${path}: ${violation}`);
}

function queryViolations(operation, query) {
  const known = (operation.parameters ?? []).map(follow).filter((parameter) => parameter.in === 'query');
  return [...query].flatMap(([name, text]) => {
    const schema = known.find((parameter) => parameter.name === name)?.schema;
    if (!schema) return [`no parameter ${name}`];
    return violationsOf(schema, schema.type === 'integer' ? Number(text) : text, name);
  });
}

/** The description allows unknown fields, which would let a misspelt one through. */
function bodyViolations(schema, body) {
  if (!schema) return ['takes no body'];
  const { properties } = schema.anyOf?.[0].type === 'null' ? schema.anyOf[1] : schema;
  const unknown = Object.keys(body).filter((field) => !(field in properties));
  return [...unknown.map((field) => `no field ${field}`), ...violationsOf(schema, body, 'request')];
}
