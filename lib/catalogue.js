/** Reads the catalogues in `locale/`, which hold the texts of the Web UI and of the command. */
import { readFileSync } from 'node:fs'

/**
 * @param {unknown} locale A tag such as `zh` or `zh_CN.UTF-8`. A language that has no catalogue
 *   gets the English one.
 * @returns {Card.Catalogue}
 */
export function readCatalogue(locale) {
  const language = /^zh/i.test(String(locale)) ? 'zh' : 'en'
  const file = new URL(`../locale/${language}.json`, import.meta.url)
  return { language, ...JSON.parse(readFileSync(file, 'utf8')) }
}

export const terminalCatalogue = () =>
  readCatalogue(
    process.env.LC_ALL || process.env.LANG || Intl.DateTimeFormat().resolvedOptions().locale,
  )

/**
 * Replaces each mark in the text, such as `{host}`, with the value of that name.
 * @param {string} text
 * @param {Record<string, unknown>} values
 */
export const fill = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => String(values[name]))
