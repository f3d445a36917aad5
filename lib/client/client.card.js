/** The card's layout. Each group shows its settings, under its state or under the kept sites. */
window.__ModuleLoader__.load({
  id: 'dsh-uplink',
  chunk: 'client.card.js',
  /**
   * @returns {(services: Card.Services, forms: Card.Forms, controls: Card.Controls, requests:
   *   Card.Requests, SiteList: Card.SiteList) =>
   *   import('react').FC<Card.CardProps>}
   */
  factory:
    () =>
    ({ React }, { useForm, useProviders }, controls, { useRequest, UrlPreview }, SiteList) => {
      const h = React.createElement
      const { Field, Engines, Switch, Findings, fill } = controls
      /**
       * An engine's key is a credential and not a setting, so it has no schema and uses this one.
       */
      const KEY_SCHEMA = /** @type {Card.Schema} */ ({
        type: 'string',
        role: 'secret',
      })

      /** @param {{ providers: Card.Providers, words: Card.Catalogue }} props */
      function Providers({ providers: { snapshot, isOurs, failure, toggle }, words: { card } }) {
        if (snapshot.status !== 'ready') return null
        const id = 'uplink-providers'
        const current = {
          searchProvider: snapshot.value.searchProvider ?? card.automatic,
          fetchProvider: snapshot.value.fetchProvider ?? card.automatic,
        }
        return h(
          'div',
          { className: 'uplink-field' },
          h(
            'div',
            { className: 'uplink-line' },
            h('label', { htmlFor: id }, card.providers),
            h(Switch, { id, isOn: isOurs, disabled: !snapshot.writable, onChange: toggle }),
          ),
          failure && h('p', { role: 'alert', className: 'uplink-error' }, failure),
          h(
            'p',
            { id: `${id}-hint`, className: 'uplink-hint' },
            fill(card[isOurs ? 'providersOurs' : 'providersOther'], current),
          ),
        )
      }

      /**
       * @param {string} path
       * @param {Card.Schema} block
       * @returns {[string, Card.Schema][]}
       */
      const fieldsOf = (path, block) =>
        Object.entries(block.properties).flatMap(([key, field]) =>
          field.role === 'section'
            ? fieldsOf(`${path}.${key}`, field)
            : [[`${path}.${key}`, field]],
        )

      /**
       * @param {{ group: string, section: Card.Schema, form: Card.Form, words: Card.Catalogue }}
       *   props
       */
      function Settings({ group, section, form, words }) {
        const fields = new Map(fieldsOf(group, section))
        const show = (/** @type {string} */ path) =>
          h(path === 'search.engines' ? Engines : Field, {
            key: path,
            path,
            field: fields.get(path) ?? KEY_SCHEMA,
            form,
            words,
          })
        const isOfUnusedEngine = (/** @type {string} */ path) => {
          const [, engine] = /^search\.(\w+)\./.exec(path) ?? []
          return engine && !form.engines.includes(engine) && !(path in form.draft)
        }
        // The settings that have a label are the common ones.
        const common = Object.keys(words.labels).filter((path) => path.startsWith(`${group}.`))
        return h(
          'details',
          null,
          h('summary', null, words.card.settings),
          common.filter((path) => !isOfUnusedEngine(path)).map(show),
          h(
            'details',
            null,
            h('summary', null, words.card.advanced),
            [...fields.keys()].filter((path) => !common.includes(path)).map(show),
          ),
        )
      }

      /**
       * @param {{ group: string, section: Card.Schema, form: Card.Form, words: Card.Catalogue,
       *   url: string }} props
       */
      function Group({ url, ...props }) {
        const { group, form, words } = props
        const state = useRequest('check')
        const test = useRequest('check')
        // These run before the page is painted. Any later, they could cancel a test that the user
        // starts on seeing "Saved".
        React.useLayoutEffect(() => void state.ask({ group }), [form.version])
        React.useLayoutEffect(test.forget, [form.version, group === 'fetch' && url])
        async function onClick() {
          if (form.isEdited(group)) return test.askToSaveFirst()
          await test.ask({ group, test: true, url })
          await state.ask({ group })
        }
        // A finding loses its tick if the last test showed that its source is broken.
        const failures = test.findings?.filter(({ level }) => level === 'error') ?? []
        const stateFindings = state.findings?.map((finding) => {
          const { source } = finding.values
          const isContradicted = failures.some(({ values }) => !source || values.source === source)
          return isContradicted && finding.level === 'ok'
            ? { ...finding, level: /** @type {const} */ ('note') }
            : finding
        })
        const isRepeated = (/** @type {Card.Finding} */ { key, values }) =>
          failures.some((other) => other.key === key && other.values.source === values.source)
        return h(
          'section',
          { 'aria-labelledby': `uplink-${group}` },
          h(
            'div',
            { className: 'uplink-line' },
            h('h3', { id: `uplink-${group}` }, words.card[group]),
            h(
              'button',
              {
                type: 'button',
                onClick,
                disabled: form.status?.key === 'saving',
                title: words.card[`${group}Test`],
                'aria-describedby': `uplink-${group}`,
              },
              words.card.test,
            ),
          ),
          h(Findings, {
            findings: stateFindings?.filter((finding) => !isRepeated(finding)),
            words,
          }),
          h(
            'div',
            { role: 'status', className: 'uplink-test' },
            h(Findings, { findings: test.findings, words }),
          ),
          h(Settings, props),
        )
      }

      /**
       * @param {{ group: string, section: Card.Schema, form: Card.Form, words: Card.Catalogue }}
       *   props
       */
      function SitesGroup(props) {
        const { group, form, words } = props
        return h(
          'section',
          { 'aria-labelledby': `uplink-${group}` },
          h('h3', { id: `uplink-${group}` }, words.card[group]),
          h(SiteList, { words, version: form.version }),
          h(Settings, props),
        )
      }

      /** @param {{ words: Card.Catalogue }} props */
      function Log({ words }) {
        const { findings, ask } = useRequest('check')
        return h(
          'details',
          { onToggle: () => ask({ group: 'log' }) },
          h('summary', null, words.card.log),
          h(Findings, { findings, words }),
        )
      }

      /** @param {Element | null | undefined} inner */
      function unfold(inner) {
        for (
          let fold = inner?.closest('details');
          fold;
          fold = fold.parentElement?.closest('details')
        )
          fold.open = true
      }

      function showFirstError() {
        const invalid = /** @type {HTMLElement | null} */ (
          document.querySelector('.uplink [aria-invalid=true]')
        )
        unfold(invalid)
        invalid?.focus()
      }

      /**
       * A sticky bar stops at its pane's padding, where the page would show below it. This moves
       * the bar to the pane's edge.
       */
      function pinToPaneEdge(/** @type {HTMLElement | null} */ bar) {
        let pane = bar?.parentElement
        while (pane && !/auto|scroll/.test(getComputedStyle(pane).overflowY))
          pane = pane.parentElement
        if (bar && pane) bar.style.bottom = `-${getComputedStyle(pane).paddingBottom}`
      }

      /**
       * Scrolls the focused field out from under the save bar. The browser does not, because it
       * counts a covered field as visible.
       */
      function revealFocusedField() {
        const bar = document.querySelector('.uplink footer')
        const focused = document.activeElement
        if (!bar || !focused?.closest('.uplink') || bar.contains(focused)) return
        // Scrolling during a click would move the target from under the pointer.
        if (!focused.matches(':focus-visible')) return
        if (focused.getBoundingClientRect().bottom > bar.getBoundingClientRect().top)
          focused.scrollIntoView({ block: 'center' })
      }

      /** @param {{ form: Card.Form, canSave: boolean, words: Card.Catalogue }} props */
      function SaveBar({ form: { status, snapshot, discard }, canSave, words }) {
        const isPending = canSave || Boolean(status)
        React.useLayoutEffect(() => void (isPending && revealFocusedField()), [isPending])
        const reason = status?.isDisconnected ? words.findings.disconnected : status?.reason
        const fields = status?.paths?.map((path) => words.labels[path] ?? path).join(', ')
        const message = status && fill(words.card[status.key], { reason, fields })
        const hasFailed = /invalid|conflict|saveFailed|keysLost/.test(status?.key ?? '')
        return h(
          'footer',
          { 'data-pending': isPending, ref: pinToPaneEdge },
          h('button', { type: 'submit', disabled: !canSave }, words.card.save),
          canSave && h('button', { type: 'button', onClick: discard }, words.card.discard),
          h(
            'p',
            { role: 'status', className: hasFailed ? 'uplink-error' : 'uplink-hint' },
            snapshot.writable ? message : words.card.readOnly,
          ),
        )
      }

      return function View({ schema, words, style, stock }) {
        const form = useForm(words.language)
        const providers = useProviders(stock)
        const [url, setUrl] = React.useState('')
        const { status, snapshot } = form
        React.useEffect(() => void (status?.key === 'invalid' && showFirstError()), [status])
        // If the user left the card with unsaved edits, their fields are unfolded again.
        React.useEffect(() => {
          for (const path of Object.keys(form.draft))
            unfold(document.getElementById(`uplink-${path.replaceAll('.', '-')}`))
        }, [snapshot.status])
        if (snapshot.status === 'loading') return null
        const canSave = Object.keys(form.draft).length > 0 && status?.key !== 'saving'
        /** @param {import('react').FormEvent} event */
        function onSubmit(event) {
          event.preventDefault()
          if (canSave) void form.save()
        }
        const isServing = providers.snapshot.value?.fetchProvider === 'uplink'
        return h(
          'form',
          { className: 'uplink', onSubmit, onFocus: revealFocusedField },
          h('style', null, style),
          h(Findings, { findings: form.warnings, words }),
          h(Providers, { providers, words }),
          Object.entries(schema.properties).map(([group, section]) =>
            group === 'research'
              ? h(SitesGroup, { key: group, group, section, form, words })
              : h(Group, { key: group, group, section, form, words, url }),
          ),
          h(UrlPreview, { url, setUrl, form, isServing, words }),
          h(Log, { words }),
          h(SaveBar, { form, canSave, words }),
        )
      }
    },
})
