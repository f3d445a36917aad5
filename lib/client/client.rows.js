/** The chat's row for a web tool. It shows what was read or found, the source, and the notes. */
window.__ModuleLoader__.load({
  id: 'dsh-uplink',
  chunk: 'client.rows.js',
  /**
   * @returns {(services: Card.Services, controls: Card.Controls) =>
   *   import('react').FC<Card.RowProps & { words: Card.Catalogue }>}
   */
  factory:
    () =>
    ({ React, post }, { formatFinding }) => {
      const h = React.createElement
      const colour = (/** @type {string} */ name) => ({ color: `var(--dsw-alias-${name})` })
      const CLIPPED = { overflow: 'hidden', textOverflow: 'ellipsis', whiteSpace: 'nowrap' }
      const OUTPUT = {
        margin: '4px 0',
        maxHeight: 260,
        overflow: 'auto',
        whiteSpace: 'pre-wrap',
        overflowWrap: 'anywhere',
        fontSize: 12,
        lineHeight: 1.5,
      }
      const NOTE = { fontSize: 12, lineHeight: '18px', overflowWrap: 'anywhere' }
      const MAX_NOTES_SHOWN = 3

      /** @param {Card.Link} link */
      const Link = ({ url, title }) =>
        h(
          'a',
          {
            href: /^https?:/.test(url) ? url : undefined,
            title: url,
            target: '_blank',
            rel: 'noopener noreferrer',
            style: { ...colour('link'), textDecoration: 'none' },
          },
          title || url,
        )

      /**
       * Returns the URL, the query or the question from the call's arguments.
       * @param {Card.Block} block
       */
      function requestLabel(block) {
        try {
          const asked = JSON.parse(block.call?.argsRaw ?? block.argsRaw ?? '')
          return [asked.url ?? asked.path ?? asked.query ?? asked.question ?? asked.queries ?? '']
            .flat()
            .join(', ')
        } catch {
          // The model is still writing the arguments.
          return ''
        }
      }

      /**
       * Makes a summary from what DSH itself stores with a call of `web_fetch` or `web_search`.
       * @param {Card.RowProps} props
       * @param {string} output
       * @returns {Card.Summary}
       */
      function stockSummary(
        { toolName, block: { meta: { url = '', statusCode, sources = [] } = {} } },
        output,
      ) {
        return toolName === 'web_fetch'
          ? { links: [{ url }], status: statusCode, totalChars: output.length }
          : { links: sources }
      }

      /**
       * Returns the summary of a finished call. Our own tools have theirs in the result's `meta`.
       * For DSH's tools the host stores it, and DSH's own data is shown if the host has none.
       * @param {Card.RowProps} props
       * @param {string} output
       * @returns {Card.Summary}
       */
      function useSummary(props, output) {
        const {
          toolName,
          phase,
          block: { callId, meta, isError },
        } = props
        const isStock = toolName === 'web_fetch' || toolName === 'web_search'
        const isDone = phase === 'result' && !isError && Boolean(meta)
        const [stored, setStored] = React.useState(/** @type {Card.Summary[]} */ ([]))
        React.useEffect(() => {
          if (isStock && isDone) post('summaries', { callId, meta }).then(setStored, () => {})
        }, [isDone, callId])
        if (!isDone) return {}
        if (!isStock) return meta ?? {}
        if (stored.length === 0) return stockSummary(props, output)
        if (toolName === 'web_fetch') return stored[0]
        // A search has one summary for each query, and DSH merges the results of the queries.
        const source = [...new Set(stored.map((summary) => summary.source))].join(' ')
        return {
          ...stockSummary(props, output),
          source,
          notes: stored.flatMap(({ notes }) => notes ?? []),
        }
      }

      /**
       * @param {Card.Summary} summary
       * @param {Card.RowProps['t']} t
       * @param {Card.Catalogue} words
       */
      function factsOf({ links, source = '', status = 0, totalChars }, t, words) {
        if (!links) return ''
        const size =
          totalChars === undefined
            ? `${links.length} ${t(links.length === 1 ? 'result' : 'results')}`
            : `${totalChars.toLocaleString('en')} ${t('characters')}`
        const sources = source.split(' ').map((id) => words.sources[id])
        return [...sources, status >= 400 && `HTTP ${status}`, size].filter(Boolean).join(' · ')
      }

      return function Row({ words, ...props }) {
        const { toolName, phase, block, t } = props
        const output = (block.content ?? []).map((part) => part.text ?? '').join('')
        const summary = useSummary(props, output)
        const { links = [], totalChars } = summary
        const isPage = totalChars !== undefined
        const headline = block.isError ? output.split('\n')[0] : requestLabel(block)
        const notes = [...new Set(summary.notes?.map((note) => formatFinding(note, words)))].map(
          (text, key) => h('div', { key, role: 'note', style: NOTE }, `ⓘ ${text}`),
        )
        const heading = h(
          'summary',
          { style: { display: 'flex', gap: 8, cursor: 'pointer' } },
          h('span', { style: { flex: 'none', ...colour('label-secondary') } }, t(toolName)),
          h(
            'span',
            { style: { ...CLIPPED, ...(block.isError && colour('state-error-primary')) } },
            isPage ? h(Link, links[0]) : headline,
          ),
          h(
            'span',
            { style: { flex: 'none' } },
            phase === 'result' ? factsOf(summary, t, words) : t('working'),
          ),
        )
        const listed = links.map((link, key) => h('div', { key, style: CLIPPED }, h(Link, link)))
        return h(
          'div',
          {
            'data-uplink-row': toolName,
            'aria-busy': phase !== 'result',
            style: { fontSize: 13, lineHeight: '24px', ...colour('label-tertiary') },
          },
          h(
            'details',
            null,
            heading,
            !isPage && listed,
            notes.slice(MAX_NOTES_SHOWN),
            h('pre', { style: OUTPUT }, output),
          ),
          notes.slice(0, MAX_NOTES_SHOWN),
        )
      }
    },
})
