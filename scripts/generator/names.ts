export const NOTICE = 'Written by "npm run generate". Do not edit.';

/** `PostgreSQLFlexibleServer` gives `postgresql-flexible-server`. */
export const fileStem = (kind: string): string =>
  kind
    .replace('PostgreSQL', 'Postgresql')
    .replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, '-')
    .toLowerCase();

export const kindLink = (kind: string, folder = ''): string => `[${kind}](${folder}${fileStem(kind)}.md)`;
