/** Words what a tool's row says of its call: what was asked, what came, and what went wrong. */
window.__ModuleLoader__.load({
  id: 'dsh-uplink',
  chunk: 'client.facts.js',
  /** @returns {(controls: Card.Controls) => Card.Facts} */
  factory:
    () =>
    ({ fill, formatFinding }) => {
      /** The codes of the errors that DSH itself gives a call, each with the key of its words. */
      const HOST_ERRORS = new Map([
        ['TOOL_TIMEOUT', 'timedOut'],
        ['interrupted', 'stopped'],
        ['ABORTED', 'stopped'],
        ['ABORTED_BEFORE_DISPATCH', 'stopped'],
      ])

      /**
       * Fills the words under `key` in, or those under `key:1` or `key:0` for that count.
       * @param {Card.Catalogue} words
       * @param {string} key
       * @param {Record<string, string | number>} values
       */
      function say({ rows }, key, values) {
        const shown = Object.entries(values).map(([name, value]) => [
          name,
          value.toLocaleString('en'),
        ])
        return fill(rows[`${key}:${values.count}`] ?? rows[key], Object.fromEntries(shown))
      }

      /** @type {Card.Facts['argumentsOf']} */
      function argumentsOf(block) {
        try {
          return JSON.parse(block.call?.argsRaw ?? block.argsRaw ?? '') ?? {}
        } catch {
          // The model is still writing the arguments.
          return {}
        }
      }

      /** @type {Card.Facts['subject']} */
      const subject = (asked) =>
        [
          asked.url ??
            asked.path ??
            asked.file_path ??
            asked.query ??
            asked.question ??
            asked.queries ??
            '',
        ]
          .flat()
          .join(', ')

      /** @type {Card.Facts['selection']} */
      function selection(asked, words) {
        const fragment = /#.+/.exec(String(asked.url ?? asked.path ?? ''))?.[0]
        const sought = [asked.find || []].flat().map((text) => fill(words.rows.quoted, { text }))
        return [asked.member, fragment, ...sought].filter(Boolean).join(' ')
      }

      /**
       * @param {Card.Summary} summary
       * @param {Card.Arguments} asked
       * @param {Card.Catalogue} words
       */
      function amount({ extent, totalChars: total, links = [] }, asked, words) {
        if (total === undefined && !extent) return say(words, 'results', { count: links.length })
        // A row that an earlier version stored has only the size of the whole.
        if (!extent || (extent.kind === 'window' && extent.from === 0 && extent.to === total))
          return say(words, 'characters', { count: total ?? 0 })
        const { kind, ...values } = extent
        const list = `entries.${String(asked.mode).toLowerCase()}`
        return say(words, kind === 'entries' && list in words.rows ? list : kind, {
          total: total ?? 0,
          ...values,
        })
      }

      /** @type {Card.Facts['outcome']} */
      function outcome(summary, asked, words) {
        if (!summary.links) return ''
        const { source = '', status = 0 } = summary
        const sources = source.split(' ').map((id) => words.sources[id])
        const parts =
          status >= 400 ? [fill(words.rows.status, { status })] : [amount(summary, asked, words)]
        return [...sources, ...parts].filter(Boolean).join(' · ')
      }

      /** @type {Card.Facts['problems']} */
      function problems({ status = 0, failures = [] }, block, words) {
        const { rows } = words
        if (block.isError) {
          const ofHost = HOST_ERRORS.get(block.error?.code ?? '')
          if (ofHost || failures.length === 0) return [rows[ofHost ?? 'unexplained']]
          return [...new Set(failures.map((failure) => formatFinding(failure, words)))]
        }
        if (status < 400) return []
        const kind = [404, 410].includes(status)
          ? 'pageMissing'
          : [401, 403].includes(status)
            ? 'pageDenied'
            : 'pageFailed'
        return [fill(rows[kind], { status })]
      }

      /** @type {Card.Facts['content']} */
      function content(output, toolName) {
        const enclosed = [...output.matchAll(/<(web-content-\w+)>\n([^]*?)\n<\/\1>/g)]
        if (enclosed.length > 0)
          return enclosed.map(([, , text]) => text.replace(/^Title: /, '')).join('\n\n')
        // Another provider served this call, and DSH put two paragraphs before the page.
        return toolName === 'web_fetch' ? output.split('\n\n').slice(2).join('\n\n') : ''
      }

      return { argumentsOf, subject, selection, outcome, problems, content }
    },
})
