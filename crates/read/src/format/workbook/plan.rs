//! Which sheets hold records, and with which hints the text reader is to read them.

use sudoku_audit_core::Size;

use super::page::{DELIMITER, Page};
use super::shape::{Shape, has_loose_block, resembles_grid, resembles_row};
use super::sheet::{Budget, Sheet};
use crate::choices::Format;
use crate::format::reading::Reading;
use crate::hints::{Asked, Hints};
use crate::infer::{SAMPLE_ROWS, names};
use crate::problem::{Problem, ProblemKind, Result, bail};
use crate::record::{Role, cells};
use crate::words::{decode, joined, printable};

/// Says how the text reader would read some text.
pub(super) type Recognise<'a> = dyn Fn(&[u8], &Hints) -> Result<Reading> + 'a;

/// A sheet as text, and what is to be done with it.
pub(super) struct Tab {
    pub name: String,
    pub page: Page,
    pub plan: SheetPlan,
}

pub(super) enum SheetPlan {
    Read(Box<Hints>),
    Skip { resembles_grids: bool },
    Refuse(Problem),
}

pub(super) fn tabs(sheets: Vec<Sheet>, hints: &Hints, recognise: &Recognise<'_>) -> Result<Vec<Tab>> {
    let picked = hints.table.as_deref().map(|asked| find(&sheets, asked)).transpose()?;
    let mut tabs = Vec::new();
    let mut budget = Budget::default();
    for (index, sheet) in sheets.into_iter().enumerate() {
        let without_page = |plan| (Page::default(), plan);
        let (page, plan) =
            if picked.is_some_and(|picked| picked != index) || hints.ignored.covers(&sheet.name) {
                without_page(SheetPlan::Skip { resembles_grids: false })
            } else {
                let planned = plan(&sheet, hints, &mut budget, recognise);
                planned.unwrap_or_else(|problem| without_page(SheetPlan::Refuse(problem)))
            };
        tabs.push(Tab { name: sheet.name, page, plan });
    }
    include_damaged_sheets(&mut tabs, recognise);
    Ok(tabs)
}

fn find(sheets: &[Sheet], asked: &str) -> Result<usize> {
    let names = || sheets.iter().map(|sheet| &sheet.name);
    let in_any_case = || names().position(|name| name.to_lowercase() == asked.to_lowercase());
    let Some(index) = names().position(|name| name == asked).or_else(in_any_case) else {
        let known = joined(names(), ", ");
        bail!("--table: there is no sheet `{}`; there are {}", printable(asked), printable(&known));
    };
    Ok(index)
}

fn plan(
    sheet: &Sheet,
    hints: &Hints,
    budget: &mut Budget,
    recognise: &Recognise<'_>,
) -> Result<(Page, SheetPlan)> {
    let shape = Shape::of(sheet)?;
    let page = Page::of(sheet, &shape, budget)?;
    let asked_column = hints.columns[hints.sought].column().filter(|name| name.parse::<usize>().is_err());
    let has_asked_column =
        asked_column.is_some_and(|asked| heading(sheet).any(|name| name.eq_ignore_ascii_case(asked)));
    let delimiter = page.is_table.then_some(DELIMITER);
    // Whether a sheet has grids is decided without most options. They are meant for the sheets of records,
    // and would force any other to be read as records too.
    let unguided =
        Hints { sought: hints.sought, alphabet: hints.alphabet, delimiter, ..hints.only_ignoring() };
    let has_grids = || match recognise(&page.text, &unguided) {
        Ok(reading) => !is_empty(&page, &reading) || sheet.texts().any(resembles_grid),
        Err(problem) => !matches!(problem.kind, ProblemKind::NoGrids | ProblemKind::Empty),
    };
    let plan = if hints.table.is_some() || has_asked_column || has_grids() {
        SheetPlan::Read(Box::new(Hints { format: None, delimiter, ..hints.clone() }))
    } else {
        let has_cells = !matches!(shape, Shape::Fields) || has_loose_block(sheet);
        SheetPlan::Skip { resembles_grids: has_cells || hints_at_grids(sheet) }
    };
    Ok((page, plan))
}

/// Whether a page has no text, or none below its header.
fn is_empty(page: &Page, reading: &Reading) -> bool {
    let header = reading.original.as_ref().map_or(&[][..], |original| &original.header);
    page.text.is_empty() || (!header.is_empty() && page.text.ends_with(header))
}

/// The cells of the first row that has several, or else of the first.
fn heading(sheet: &Sheet) -> impl Iterator<Item = String> {
    let row = sheet.rows().find(|row| row.len() > 1).or_else(|| sheet.rows().next());
    row.unwrap_or_default().iter().map(|cell| decode(sheet.text(cell)))
}

/// Whether a sheet in which the text reader finds nothing has a grid, the rows of one, or a column named
/// for them.
fn hints_at_grids(sheet: &Sheet) -> bool {
    let is_named =
        sheet.rows().nth(1).is_some() && heading(sheet).any(|name| names::CERTAIN_PUZZLE.is(&name));
    // Years and counts have the digits of a row too, so short numbers are taken for those.
    let is_number = |text: &[u8]| text.len() < Size::Nine.side() && cells::whole_number(text).is_some();
    let rows = sheet.texts().filter(|text| resembles_row(text) && !is_number(text));
    let has_grid = || sheet.texts().any(|text| resembles_grid(text) || cells::is_scientific(text));
    is_named || rows.count() >= Size::Four.side() || has_grid()
}

/// A sheet with the same header as a sheet of records is read too, even if nothing in it still looks like a grid.
fn include_damaged_sheets(tabs: &mut [Tab], recognise: &Recognise<'_>) {
    if !tabs.iter().any(|tab| matches!(tab.plan, SheetPlan::Skip { .. }) && !tab.page.text.is_empty()) {
        return;
    }
    let models: Vec<Model> = tabs.iter().filter_map(|tab| model(tab, recognise)).collect();
    for tab in tabs.iter_mut().filter(|tab| matches!(tab.plan, SheetPlan::Skip { .. })) {
        if let Some(model) = models.iter().find(|model| has_rows_below(&tab.page, &model.header)) {
            tab.plan = SheetPlan::Read(Box::new(model.hints.clone()));
        }
    }
}

/// A sheet of records, as a pattern for damaged ones.
struct Model {
    header: Vec<u8>,
    /// They make the text reader read another sheet in the same way.
    hints: Hints,
}

fn model(tab: &Tab, recognise: &Recognise<'_>) -> Option<Model> {
    let SheetPlan::Read(hints) = &tab.plan else { return None };
    let Reading { format, schema, original, .. } = recognise(&tab.page.text, hints).ok()?;
    let mut hints = Hints { format: Some(format), size: Some(schema.spelling.size), ..*hints.clone() };
    let grids = schema.bindings.iter().filter(|binding| binding.role.is_grid() && binding.is_certain());
    for binding in grids.filter(|binding| format == Format::Csv && binding.is_named) {
        let role = if binding.role == Role::Puzzle { hints.sought } else { binding.role };
        hints.columns[role] = Asked::Column(binding.name.clone());
    }
    Some(Model { header: original?.header, hints })
}

fn has_rows_below(page: &Page, header: &[u8]) -> bool {
    let names = |line: &[u8]| {
        let fields = line.split(|&byte| byte == DELIMITER).map(cells::bare).filter(|name| !name.is_empty());
        fields.map(<[u8]>::to_ascii_lowercase).collect::<Vec<_>>()
    };
    let header = names(header);
    let lines = page.text.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).take(SAMPLE_ROWS[0]);
    lines.map(names).skip_while(|line| *line != header).any(|line| line != header)
}
