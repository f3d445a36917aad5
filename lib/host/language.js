/**
 * Holds the language of the person who uses DSH. The host's side of DSH knows a language only if one
 * was picked in its settings, and most people leave that to the browser. So the Web UI's page reports
 * it, and the page that had the focus last decides. Until then, and without a Web UI, `LANG` does.
 */
import { languageOf, terminalLanguage } from '../catalogue.js'

export class PersonLocale {
  language = terminalLanguage()
  /** Whether this DSH has a Web UI, and with it our card. */
  hasCard = false
  /** The listeners that are called when the language changes. @type {Set<() => void>} */
  onChange = new Set()

  /** @param {unknown} locale The tag of the page's language. */
  report(locale) {
    if (languageOf(locale) === this.language) return
    this.language = languageOf(locale)
    for (const listener of this.onChange) listener()
  }
}
