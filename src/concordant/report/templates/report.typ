// Lays out the Document of report/model.py. Its strings are shown, never evaluated.
#let doc = json(bytes(sys.inputs.document))
#let (ink, muted, rule, band) = (rgb("#1c2430"), rgb("#566070"), rgb("#c9cfd6"), rgb("#eef1f4"))
#let tones = (
  "": (ink, none),
  good: (rgb("#14602e"), rgb("#e7f4ea")),
  bad: (rgb("#a3231b"), rgb("#fbe4e1")),
  warn: (rgb("#7a4b00"), rgb("#fdf0d2")),
  note: (rgb("#1d4f91"), rgb("#e4edfa")),
  quiet: (muted, none),
)

#set document(title: doc.title, keywords: ("evidence sha256 " + doc.evidence_digest,))
#set text(font: "Libertinus Serif", size: 10pt, fill: ink, lang: "en", ligatures: false)
#set page(
  paper: "a4",
  margin: (x: 18mm, top: 21mm, bottom: 20mm),
  header: text(8.5pt, fill: muted, grid(columns: (1fr, auto), gutter: 1em, doc.organisation, doc.number)),
  footer: context text(8.5pt, fill: muted)[
    Verdict: #doc.verdict · #doc.started · evidence #doc.evidence_digest.slice(0, 16) #h(1fr)
    Page #counter(page).display("1 of 1", both: true)
  ],
)
#set par(leading: 0.55em, spacing: 0.85em)
#set list(spacing: 0.55em)
#set heading(numbering: "1.1")
#show heading.where(level: 1): set text(14pt)
#show heading.where(level: 2): set text(11.5pt)
#show heading.where(level: 3): set text(10pt)
#show heading: set block(above: 1.3em, below: 0.65em)

// A name too long for its place may break between boxes, which adds nothing to the text itself.
#let long-word = regex("[!-~]{20,}")
#let piece = regex("[A-Za-z0-9]{1,16}[^A-Za-z0-9]?|.")
#let plain(string) = if string.len() < 20 or not string.contains(long-word) { string } else {
  show long-word: word => word.text.matches(piece).map(found => box(found.text)).join()
  string
}
#let code(string) = text(font: "DejaVu Sans Mono", size: 0.82em, plain(string))

#let cell(value, column, width) = if type(value) == str {
  if column.code { code(value) } else { plain(value) }
} else if "role" in value {
  if value.role == "title" {
    table.cell(colspan: width, fill: luma(249), inset: (top: 4pt), emph(plain(value.text)))
  } else {
    table.cell(colspan: width, inset: (left: 14pt, top: 2pt, bottom: 5pt), {
      plain(value.text)
      if value.command != "" { linebreak() + text(fill: muted, code(value.command)) }
    })
  }
} else {
  let (colour, fill) = tones.at(value.tone)
  let weight = if value.tone in ("bad", "warn") { "bold" } else { "regular" }
  table.cell(fill: fill, text(fill: colour, weight: weight, value.text))
}

#let role(row) = if type(row.first()) != str { row.first().at("role", default: none) }
#let aligns = (left: left, right: right, center: center)
#let draw(it) = if it.kind == "table" {
  let remarked(position) = position < it.rows.len() and role(it.rows.at(position)) == "remark"
  set text(if it.columns.len() > 8 { 7.8pt } else { 8.5pt })
  set par(leading: 0.45em)
  set table.cell(breakable: false)
  table(
    columns: it.columns.map(column => column.width * 1fr),
    align: it.columns.map(column => aligns.at(column.align)),
    inset: (x: 4pt, y: 2.8pt),
    // No rule parts a row from the remark on it.
    stroke: (x, y) => if not remarked(y) { (bottom: 0.4pt + rule) },
    table.header(..it.columns.map(column => table.cell(fill: band, strong(plain(column.title))))),
    ..{
      // As a header, a title or a row with a remark stays on the same page as the next row. Typst
      // can crash on two headers together, so such rows share one.
      let held = ()
      for (position, row) in it.rows.enumerate() {
        let cells = row.zip(it.columns).map(((value, column)) => cell(value, column, it.columns.len()))
        if remarked(position + 1) {
          held += (strong(cells.first()), ..cells.slice(1))
        } else if role(row) == "title" {
          held += cells
        } else {
          if held != () { (table.header(level: 2, repeat: false, ..held),) }
          held = ()
          cells
        }
      }
      held
    },
  )
} else if it.kind == "heading" {
  if it.minor { heading(level: 3, numbering: none, outlined: false, plain(it.text)) } else {
    heading(level: 2, plain(it.text))
  }
} else if it.kind == "paragraph" {
  if it.style == "code" { block(fill: band, inset: 5pt, width: 100%, code(it.text)) } else if it.style == "small" {
    par(text(8.5pt, fill: muted, plain(it.text)))
  } else { par(plain(it.text)) }
} else if it.kind == "bullets" {
  list(..it.items.map(plain))
} else if it.kind == "facts" {
  grid(
    columns: (31mm, 1fr), column-gutter: 3mm, row-gutter: 0.62em,
    ..it.rows.map(((name, value)) => (text(fill: muted, plain(name)), plain(value))).flatten(),
  )
} else if it.kind == "plot" {
  block(breakable: false, above: 1.1em, below: 1.1em, {
    image(bytes(it.svg), format: "svg", width: 100%)
    par(text(8.5pt, fill: muted, plain(it.caption)))
  })
} else if it.kind == "banner" {
  let (colour, fill) = tones.at(it.verdict.tone)
  block(fill: fill, stroke: (left: 4pt + colour), inset: (x: 12pt, y: 9pt), width: 100%, {
    par(text(17pt, weight: "bold", fill: colour, it.verdict.text))
    par(it.lines.map(plain).join(linebreak()))
  })
} else if it.kind == "signatures" {
  table(
    columns: (22mm, 2fr, 2fr, 1fr), rows: (auto, 9mm), align: horizon, stroke: 0.4pt + muted,
    ..("Role", "Name", "Signature", "Date").map(title => table.cell(fill: band, strong(title))),
    ..it.roles.map(role => (role, [], [], [])).flatten(),
  )
}

// What is signed must be one page, so a crowded one is set smaller.
#let (first, ..rest) = doc.sections
#let signed = {
  par(text(18pt, weight: "bold", plain(doc.title)))
  heading(first.title)
  for it in first.blocks.filter(it => it.kind != "signatures") { draw(it) }
}
#let signatures = first.blocks.filter(it => it.kind == "signatures").map(draw).join()
#layout(size => {
  let room = size.height - measure(signatures, width: size.width).height - 6mm
  let (factor, needed) = (1, measure(signed, width: size.width).height)
  while needed * factor > room {
    // Smaller text also wraps less, so go half of the way and measure again.
    factor = calc.min(0.98 * factor, (factor + room / needed) / 2)
    needed = measure(signed, width: size.width / factor).height
  }
  let fitted = scale(factor * 100%, origin: top + left, block(width: size.width / factor, height: needed, signed))
  block(height: size.height, width: 100%, {
    place(top + left, fitted)
    place(bottom, signatures)
  })
})

#pagebreak()
#show outline.entry.where(level: 1): strong
#heading(numbering: none, outlined: false)[Contents]
#context {
  // In two columns of even length.
  let entries = text(9pt, outline(title: none, indent: 1.4em))
  block(height: measure(entries, width: 82mm).height / 2 + 2.2em, columns(2, entries))
}
#if sys.inputs.substituted != "" [
  No font on the machine that made this PDF has some of the characters in it. Each is written as its
  Unicode code point, U+ and a number in square brackets. The file report.html shows them as they are.
]
#for section in rest {
  heading(section.title)
  for it in section.blocks { draw(it) }
}
