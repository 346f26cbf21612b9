//! `console.table`.

use fuelcell_realm::{Entries, Kind, Remaining, engine, text_of};
use rquickjs::{Exception, Object, Result, Value};

use crate::inspect::{Options, width};

/// A title, then a cell for each row. Missing cells at the end are blank.
type Column = Vec<String>;

pub(super) fn draw<'js>(data: &Object<'js>, wanted: Option<&Value<'js>>) -> Result<String> {
    let wanted = match wanted.filter(|wanted| !wanted.is_undefined()) {
        Some(names) if names.is_array() => names.as_object(),
        Some(_) => {
            return Err(Exception::throw_type(
                data.ctx(),
                "The \"properties\" argument must be an array",
            ));
        }
        None => None,
    };
    let columns = match Kind::of(data) {
        kind @ (Kind::Map | Kind::Set) => {
            let entries = Entries::of(data)?.collect::<Result<_>>()?;
            collection_columns(&Remaining { entries, half: (kind == Kind::Set).then_some(1) })?
        }
        Kind::MapIterator | Kind::SetIterator => collection_columns(&Remaining::of(data)?)?,
        _ => record_columns(data, wanted)?,
    };
    Ok(frame(&columns))
}

fn collection_columns(Remaining { entries, half }: &Remaining<'_>) -> Result<Vec<Column>> {
    let column = |title: &str, half: usize| -> Result<Column> {
        [Ok(title.into())]
            .into_iter()
            .chain(entries.iter().map(|entry| cell(&entry[half])))
            .collect()
    };
    let indices = ["(iteration index)".into()]
        .into_iter()
        .chain((0..entries.len()).map(|index| index.to_string()));
    let mut columns = vec![indices.collect()];
    if half.is_none() {
        columns.push(column("Key", 0)?);
    }
    columns.push(column("Values", half.unwrap_or(1))?);
    Ok(columns)
}

fn record_columns<'js>(data: &Object<'js>, wanted: Option<&Object<'js>>) -> Result<Vec<Column>> {
    let wanted = wanted
        .map(|names| keys(names)?.into_iter().map(|at| names.get(at)).collect())
        .transpose()?;
    let mut indices = vec!["(index)".to_owned()];
    let mut primitives = vec!["Values".to_owned()];
    let mut columns: Vec<Column> = Vec::new();
    // Maps a key to its column. Being an object, it also puts the keys in the order that scripts
    // know.
    let positions = Object::new_proto(data.ctx().clone(), None)?;
    for index in keys(data)? {
        let row = indices.len();
        indices.push(text_of(&index)?);
        let item: Value = data.get(index)?;
        let names: Vec<Value> = match (&wanted, item.as_object()) {
            (Some(wanted), _) => Vec::clone(wanted),
            (None, Some(record)) => keys(record)?,
            (None, None) => {
                put(&mut primitives, row, cell(&item)?);
                continue;
            }
        };
        for name in names {
            let position =
                positions.get::<_, Option<usize>>(name.clone())?.unwrap_or(columns.len());
            if position == columns.len() {
                positions.set(name.clone(), position)?;
                columns.push(vec![text_of(&name)?]);
            }
            if let Some(record) = item.as_object()
                && engine::own_property(record, &name)?.is_some()
            {
                put(&mut columns[position], row, cell(&record.get(name)?)?);
            }
        }
    }
    let mut ordered = vec![indices];
    for name in keys(&positions)? {
        ordered.push(std::mem::take(&mut columns[positions.get::<_, usize>(name)?]));
    }
    ordered.extend((primitives.len() > 1).then_some(primitives));
    Ok(ordered)
}

fn keys<'js>(object: &Object<'js>) -> Result<Vec<Value<'js>>> {
    object.keys().collect()
}

fn put(column: &mut Column, row: usize, cell: String) {
    column.resize(row, String::new());
    column.push(cell);
}

/// A cell is kept to one short line.
fn cell(value: &Value<'_>) -> Result<String> {
    let is_list = matches!(Kind::of(value), Kind::Array | Kind::TypedArray);
    let record = value.as_object().filter(|object| !is_list && !object.is_function());
    let is_large = record.map(keys).transpose()?.is_some_and(|keys| keys.len() > 2);
    Options {
        depth: if is_large { -1 } else { 0 },
        max_items: 3,
        line_width: usize::MAX,
        show_hidden: false,
    }
    .inspect(value)
}

fn frame(columns: &[Column]) -> String {
    let widths: Vec<_> = columns
        .iter()
        .map(|column| column.iter().map(|cell| width(cell)).max().unwrap_or(0))
        .collect();
    let rule = |left: &str, middle: &str, right: &str| {
        let spans: Vec<_> = widths.iter().map(|width| "─".repeat(width + 2)).collect();
        [left, &spans.join(middle), right].concat()
    };
    let mut text = rule("┌", "┬", "┐\n");
    for row in 0..columns[0].len() {
        for (column, column_width) in columns.iter().zip(&widths) {
            let cell = column.get(row).map_or("", String::as_str);
            text.extend(["│ ", cell, &" ".repeat(column_width - width(cell) + 1)]);
        }
        text += "│\n";
        if row == 0 {
            text += &rule("├", "┼", "┤\n");
        }
    }
    text + &rule("└", "┴", "┘")
}
