/**
 * Writes everything that derives from the Rust settings: the schema, its types, and the docs'
 * tables. Also the page on `/jiuwen`.
 */
import { readFileSync, writeFileSync } from 'node:fs'
import { addon } from '../lib/addon.js'

/**
 * @typedef {object} Schema
 * @property {string} type
 * @property {string} [description]
 * @property {string} [role]
 * @property {string} [expected]
 * @property {string} [shorthand]
 * @property {unknown} [default]
 * @property {string[]} [enum]
 * @property {string[]} [required]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {Schema} [items]
 * @property {Record<string, Schema>} [properties]
 */

/** @type {Schema} */
const schema = addon().settingsSchema()
const fieldsOf = (/** @type {Schema} */ parent) => Object.entries(parent.properties ?? {})
const file = (/** @type {string} */ path) => new URL(`../${path}`, import.meta.url)

/**
 * @param {Schema} field
 * @returns {string}
 */
function typeOf(field, indent = '') {
  if (field.enum) return field.enum.map((choice) => `'${choice}'`).join(' | ')
  if (field.items)
    return `${field.shorthand ? 'string | ' : ''}Array<${typeOf(field.items, indent)}>`
  if (field.type === 'integer') return 'number'
  if (field.type !== 'object') return field.type
  const members = fieldsOf(field).map(([key, member]) => {
    const comment = member.description
      ? `${indent}  /** ${member.description.replaceAll('*/', '*\\/')} */\n`
      : ''
    return `${comment}${indent}  ${key}${field.required?.includes(key) ? '' : '?'}: ${typeOf(member, `${indent}  `)}\n`
  })
  return `${field.shorthand ? 'string | ' : ''}{\n${members.join('')}${indent}}`
}

/** @param {[string, Schema]} entry */
function row([key, field]) {
  const range = field.maximum === undefined ? undefined : `${field.minimum} to ${field.maximum}`
  const accepted =
    (field.enum ?? field.items?.enum)?.map((choice) => `\`${choice}\``).join(', ') ??
    field.items?.expected ??
    range
  const meaning = `${field.description}${accepted ? ` ${field.items ? 'Each entry' : 'Values'}: ${accepted}.` : ''}`
  const hasDefault = field.default !== '' && field.default !== undefined
  const shownDefault = hasDefault ? `\`${JSON.stringify(field.default)}\`` : ''
  return `| \`${key}\` | ${shownDefault} | ${meaning} |\n`
}

const MARK = '<!-- The rest is written by `npm run generate`. -->\n'
/**
 * @param {Schema} block
 * @returns {[string, Schema][]}
 */
const settingsOf = (block, prefix = '') =>
  fieldsOf(block).flatMap(([key, field]) =>
    field.role === 'section' ? settingsOf(field, `${key}.`) : [[prefix + key, field]],
  )

const tables = fieldsOf(schema).map(
  ([name, section]) =>
    `\n## \`${name}\`\n\n| Key | Default | Meaning |\n| --- | --- | --- |\n${settingsOf(section).map(row).join('')}`,
)

const commands = addon().subcommands()
const commandRows = commands.map(({ topic, usage, help }, index) => {
  const head =
    topic === commands[index - 1]?.topic ? '' : `\n## ${topic}\n\n| Subcommand | |\n| --- | --- |\n`
  return `${head}| \`${usage}\` | ${help} |\n`
})

for (const [page, parts] of Object.entries({
  'docs/settings.md': tables,
  'docs/commands.md': commandRows,
})) {
  writeFileSync(file(page), readFileSync(file(page), 'utf8').split(MARK)[0] + MARK + parts.join(''))
}
writeFileSync(file('lib/native/settings.json'), `${JSON.stringify(schema, null, 2)}\n`)
writeFileSync(
  file('lib/native/settings.d.ts'),
  `// Written by \`npm run generate\`.\nexport interface Settings ${typeOf(schema)}\n`,
)
