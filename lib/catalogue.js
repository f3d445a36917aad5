/** Reads the catalogues in `locale/`, which hold the texts of the Web UI and of the command. */
import { readFileSync } from 'node:fs'

/**
 * @param {unknown} locale A tag such as `zh` or `zh_CN.UTF-8`. A language that has no catalogue
 *   counts as English.
 * @returns {import('./native/binding.js').Language}
 */
export const languageOf = (locale) => (/^zh/i.test(String(locale)) ? 'zh' : 'en')

/** Windows has none of these variables, and Node reports its display language instead. */
export function terminalLanguage() {
  const { LC_ALL, LC_MESSAGES, LANG } = process.env
  return languageOf(LC_ALL || LC_MESSAGES || LANG || Intl.DateTimeFormat().resolvedOptions().locale)
}

/**
 * @param {unknown} locale
 * @returns {Card.Catalogue}
 */
export function readCatalogue(locale) {
  const language = languageOf(locale)
  const file = new URL(`../locale/${language}.json`, import.meta.url)
  return { language, ...JSON.parse(readFileSync(file, 'utf8')) }
}

export const terminalCatalogue = () => readCatalogue(terminalLanguage())

/**
 * Replaces each mark in the text, such as `{host}`, with the value of that name.
 * @param {string} text
 * @param {Record<string, unknown>} values
 */
export const fill = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => String(values[name]))
