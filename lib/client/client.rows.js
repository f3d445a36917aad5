/** The row of a web tool in the chat: what was read or found, from where, and what is missing. */
window.__ModuleLoader__.load({
  id: 'dsh-uplink',
  chunk: 'client.rows.js',
  /**
   * @returns {(kit: Card.Kit, controls: Card.Controls) =>
   *   import('react').FC<Card.RowProps & { words: Card.Words }>}
   */
  factory:
    () =>
    ({ React, post }, { say }) => {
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

      /** @param {Card.Block} block */
      function askedFor(block) {
        try {
          const asked = JSON.parse(block.call?.argsRaw ?? block.argsRaw ?? '')
          return [asked.url ?? asked.query ?? asked.question ?? asked.queries ?? '']
            .flat()
            .join(', ')
        } catch {
          // The model is still writing them.
          return ''
        }
      }

      /**
       * Our lines come before the mark that opens the page's own text, so a page cannot forge them.
       * @param {Card.Block['meta']} meta
       * @param {string} output
       * @returns {Card.Summary}
       */
      function summaryOfFetch({ url = '', statusCode } = {}, output) {
        const [ours, outside = ''] = output.split(/^<web-content-\w+>\n/m, 2)
        const [, source, size] = /^Source: (\w+)\. .* of (\d+)\./m.exec(outside ? ours : '') ?? []
        const texts = source ? [...ours.matchAll(/^Note: (.*)/gm)] : []
        return {
          links: [{ url, title: /^Title: (.*)/.exec(outside)?.[1] ?? url }],
          source,
          status: statusCode,
          totalChars: size ? Number(size) : output.length,
          notes: texts.map(([, text]) => ({ level: 'note', key: 'note', values: { text } })),
        }
      }

      /**
       * Our own tools store theirs. That of one of DSH's is read from its result, and the host adds
       * the engine and the notes' codes while it remembers them.
       * @param {Card.RowProps} props
       * @param {string} output
       * @returns {Card.Summary}
       */
      function useSummary({ toolName, phase, block }, output) {
        const isStock = toolName === 'web_fetch' || toolName === 'web_search'
        const isDone = phase === 'result' && !block.isError && Boolean(block.meta)
        const [kept, setKept] = React.useState(/** @type {Card.Summary[]} */ ([]))
        React.useEffect(() => {
          if (isStock && isDone) post('summaries', { callId: block.callId }).then(setKept, () => {})
        }, [isDone, block.callId])
        if (!isDone) return {}
        if (!isStock) return block.meta ?? {}
        const own =
          toolName === 'web_fetch'
            ? summaryOfFetch(block.meta, output)
            : { links: block.meta?.sources ?? [] }
        if (kept.length === 0) return own
        const source = [...new Set(kept.map((summary) => summary.source))].join(' ')
        return { ...own, source, notes: kept.flatMap(({ notes }) => notes ?? []) }
      }

      /**
       * @param {Card.Summary} summary
       * @param {Card.RowProps['t']} t
       * @param {Card.Words} words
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
        const headline = block.isError ? output.split('\n')[0] : askedFor(block)
        const notes = [...new Set(summary.notes?.map((note) => say(note, words)))].map(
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
