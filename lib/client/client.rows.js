/** The chat's row for a web tool. It shows what was read or found, the source, and the notes. */
window.__ModuleLoader__.load({
  id: 'dsh-uplink',
  chunk: 'client.rows.js',
  /**
   * @returns {(services: Card.Services, controls: Card.Controls, facts: Card.Facts) =>
   *   import('react').FC<Card.RowProps & { words: Card.Catalogue }>}
   */
  factory:
    () =>
    ({ React, post }, { formatFinding }, facts) => {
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
      const PICTURE = { display: 'block', margin: '4px 0', maxWidth: '100%', maxHeight: 420 }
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
       * Returns the summary of a finished call, or nothing while it is being looked up. Our own tools have
       * that of a success in the result's `meta`. The host stores all others, and DSH's own data is shown
       * if the host has none.
       * @param {Card.RowProps} props
       * @param {string} output
       * @returns {Card.Summary | undefined}
       */
      function useSummary(props, output) {
        const {
          toolName,
          phase,
          block: { callId, meta, isError, content },
        } = props
        const isStock = toolName === 'web_fetch' || toolName === 'web_search'
        const isAtHost = phase === 'result' && (isError || (isStock && Boolean(meta)))
        const [stored, setStored] = React.useState(
          /** @type {Card.Summary[] | undefined} */ (undefined),
        )
        React.useEffect(() => {
          const call = isError ? { callId, errorText: content?.[0]?.text } : { callId, meta }
          if (isAtHost) post('summaries', call).then(setStored, () => setStored([]))
        }, [isAtHost, callId])

        if (!isAtHost) return meta ?? {}
        if (!stored) return undefined
        if (isError) return { failures: stored.flatMap(({ failures }) => failures ?? []) }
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

      /** @param {{ attachment: object, load: Card.RowProps['loadImage'], words: Card.Catalogue }} props */
      function Picture({ attachment, load, words: { rows } }) {
        const [source, setSource] = React.useState(
          /** @type {string | null | undefined} */ (undefined),
        )
        React.useEffect(
          () => void load(attachment).then(setSource, () => setSource(null)),
          [attachment],
        )
        if (source === null) return h('div', { style: NOTE }, rows.imageGone)
        return source && h('img', { src: source, alt: rows.image, style: PICTURE })
      }

      /**
       * Returns what an opened row shows. That is the content alone, without the lines that tell the
       * model how to go on.
       * @param {Card.RowProps} props
       * @param {Card.Summary} summary
       * @param {string} output
       * @param {Card.Catalogue} words
       */
      function details(
        { toolName, block },
        { links = [], totalChars, failures = [] },
        output,
        words,
      ) {
        if (block.isError) {
          // An error that is not ours has no other words than its message.
          const texts = failures.length > 0 ? failures.map(({ values }) => values.detail) : [output]
          return texts
            .filter(Boolean)
            .map((text) => h('pre', { style: OUTPUT }, `${words.rows.detail} ${text}`))
        }
        const listed = totalChars === undefined ? links : []
        const content = facts.content(output, toolName)
        return [
          ...listed.map((link) =>
            h(
              'div',
              null,
              h('div', { style: CLIPPED }, h(Link, link)),
              link.snippet && h('div', { style: NOTE }, link.snippet),
            ),
          ),
          ...(content ? [h('pre', { style: OUTPUT }, content)] : []),
        ]
      }

      return function Row({ words, ...props }) {
        const { toolName, phase, block, t, loadImage } = props
        const [isOpen, setIsOpen] = React.useState(false)
        const output = (block.content ?? []).map((part) => part.text ?? '').join('')
        const attachment = block.content?.find((part) => part.type === 'image')?.attachment
        const found = useSummary(props, output)
        /** @type {Card.Summary} */
        const summary = { ...found, ...(attachment && { extent: { kind: 'image' } }) }
        const asked = facts.argumentsOf(block)
        const problems = found ? facts.problems(summary, block, words) : []
        const notes = [...new Set(summary.notes?.map((note) => formatFinding(note, words)))].map(
          (text) => h('div', { role: 'note', style: NOTE }, `ⓘ ${text}`),
        )
        const inside = [
          ...notes.slice(MAX_NOTES_SHOWN),
          ...(found ? details(props, summary, output, words) : []),
        ]
        const canOpen = inside.length > 0 || Boolean(attachment)

        const page = summary.totalChars === undefined ? undefined : summary.links?.[0]
        const state =
          phase !== 'result'
            ? t('working')
            : block.isError
              ? words.rows.failed
              : facts.outcome(summary, asked, words)
        const tone = problems.length > 0 && colour('state-error-primary')
        const arrow = {
          flex: 'none',
          width: 8,
          rotate: isOpen ? '90deg' : '0deg',
          visibility: /** @type {'visible' | 'hidden'} */ (canOpen ? 'visible' : 'hidden'),
        }
        const heading = h(
          'summary',
          { style: { display: 'flex', gap: 8, cursor: canOpen ? 'pointer' : 'default' } },
          h('span', { style: { flex: 'none', ...colour('label-secondary') } }, t(toolName)),
          h(
            'span',
            { style: { ...CLIPPED, minWidth: 40 } },
            page ? h(Link, page) : facts.subject(asked),
          ),
          page &&
            h(
              'span',
              { style: { ...CLIPPED, flex: 'none', maxWidth: '30%' } },
              facts.selection(asked, words),
            ),
          h('span', { style: { flex: 'none', ...tone } }, state),
          h(
            'svg',
            { 'aria-hidden': true, viewBox: '0 0 8 24', style: arrow },
            h('path', { d: 'M2 8l4 4-4 4', fill: 'none', stroke: 'currentColor' }),
          ),
        )
        /** @param {import('react').SyntheticEvent<HTMLDetailsElement>} event */
        const onToggle = ({ currentTarget }) => setIsOpen(currentTarget.open)
        return h(
          'div',
          {
            'data-uplink-row': toolName,
            'aria-busy': phase !== 'result',
            style: { fontSize: 13, lineHeight: '24px', ...colour('label-tertiary') },
          },
          h(
            'details',
            { onToggle },
            heading,
            isOpen && attachment && h(Picture, { attachment, load: loadImage, words }),
            ...inside,
          ),
          ...problems.map((text) =>
            h(
              'div',
              { role: 'note', 'data-level': 'error', style: { ...NOTE, ...tone } },
              `✕ ${text}`,
            ),
          ),
          ...notes.slice(0, MAX_NOTES_SHOWN),
        )
      }
    },
})
