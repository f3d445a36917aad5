/**
 * Keeps the card's unsaved edits while the card is away: on another page, through a reload, or while
 * the plugin's row is switched off, which unloads these scripts.
 */
window.__ModuleLoader__.load({
  id: 'dsh-uplink',
  chunk: 'client.drafts.js',
  /** @returns {Card.Drafts} */
  factory() {
    const KEY = 'dsh-uplink.draft'

    /** The browser may write its storage to disk, so secrets stay in the page's memory alone. */
    function inPage() {
      if (window.dshUplinkDraft) return window.dshUplinkDraft
      /** @type {{ edits?: Card.Form['draft'], secrets?: string[] }} */
      let stored = {}
      try {
        stored = JSON.parse(sessionStorage.getItem(KEY) ?? '{}')
      } catch {
        // Storage is switched off, and `keep` then has the browser warn instead.
      }
      const kept = { edits: stored.edits ?? {}, lost: stored.secrets ?? [], isAtRisk: false }
      window.addEventListener('beforeunload', (event) => kept.isAtRisk && event.preventDefault())
      return (window.dshUplinkDraft = kept)
    }

    return {
      restore: inPage,
      keep(edits, secretPaths) {
        const kept = Object.assign(inPage(), { edits, lost: [] })
        const entries = Object.entries(edits)
        // A key may be pasted where the name of its variable belongs, or be part of an address.
        const isSecret = (/** @type {[string, unknown]} */ [path, value]) =>
          typeof value === 'string' &&
          value !== '' &&
          (!secretPaths || secretPaths.includes(path) || path.endsWith('Env') || /[@?]/.test(value))
        const secrets = entries.filter(isSecret).map(([path]) => path)
        const plain = Object.fromEntries(entries.filter((entry) => !isSecret(entry)))
        try {
          sessionStorage.setItem(KEY, JSON.stringify({ edits: plain, secrets }))
          kept.isAtRisk = secrets.length > 0
        } catch {
          kept.isAtRisk = entries.length > 0
        }
      },
    }
  },
})
