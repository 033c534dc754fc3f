//! A trace for people: which builds leak, and then where.

use std::collections::{BTreeMap, BTreeSet};

use super::{Cell, Table, Tabulate, labelled};
use crate::analysis::leak::LeakVerdict;
use crate::analysis::trace::{SeriesTrace, TraceResult};
use crate::bench::trace::{Place, SourceSite};
use crate::model::{Warning, counted};

/// The callers of a site that the brief table shows.
const BRIEF_CALLERS: usize = 1;

/// One site of one series, in all the builds that have it.
struct SiteRow<'a> {
    series: &'a str,
    /// The site as found in a build where it varies, if there is one.
    site: &'a SourceSite,
    builds: Vec<String>,
    routines: BTreeSet<&'a str>,
}

impl TraceResult {
    fn title(&self, title: &str) -> String {
        labelled(title, [Some(self.origin)])
    }

    /// The series' names, in their order.
    fn names(&self) -> Vec<&str> {
        let mut seen = BTreeSet::new();
        self.series.iter().map(|series| &*series.name).filter(|name| seen.insert(*name)).collect()
    }

    fn builds_of(&self, name: &str) -> impl Iterator<Item = &SeriesTrace> {
        self.series.iter().filter(move |series| series.name == name)
    }

    fn verdicts(&self) -> Table {
        let mut table =
            Table::new(self.title("Whether a secret decides a branch, an address or a division"));
        for name in self.names() {
            let mut row = vec![("series".into(), Cell::text(name))];
            for series in self.builds_of(name) {
                row.push(("keys".into(), Cell::count(series.keys as usize)));
                row.push((series.target.label(), Cell::text(series.verdict.word())));
                if let Some(why) = series.no_secret {
                    table.note(format!("{name} has no secret to follow: {why}."));
                }
            }
            table.row(row);
        }
        let allowed = self.site_rows(|site| site.allowed).len();
        if allowed > 0 {
            let sites = counted(allowed as u64, "site");
            table.note(format!("The manifest allows {sites} as public; --details lists them."));
        }
        if self.series.iter().any(|series| series.verdict == LeakVerdict::NoneFound) {
            table.note(
                "None found covers the paths that these inputs took, in this build. It says nothing \
                 of other paths or compilers, or of power and faults.",
            );
        }
        self.routines_note().into_iter().for_each(|note| table.note(note));
        table
    }

    fn routines_note(&self) -> Option<String> {
        let mut by_origin = BTreeMap::<_, BTreeSet<&str>>::new();
        for routine in self.builds.iter().flat_map(|build| &build.routines) {
            by_origin.entry(routine.from).or_default().insert(&routine.name);
        }
        let list = |(from, names)| format!("{from}'s {}", Vec::from_iter(names).join(", "));
        let lists = Vec::from_iter(by_origin.into_iter().map(list)).join("; ");
        (!lists.is_empty())
            .then(|| format!("pqstat linked {lists}. Another toolchain's may differ."))
    }

    fn site_rows(&self, is_wanted: impl Fn(&SourceSite) -> bool) -> Vec<SiteRow<'_>> {
        let mut all = Vec::new();
        for name in self.names() {
            let mut rows = BTreeMap::new();
            for series in self.builds_of(name) {
                for site in series.sites.iter().filter(|site| is_wanted(site)) {
                    let new = SiteRow {
                        series: name,
                        site,
                        builds: Vec::new(),
                        routines: BTreeSet::new(),
                    };
                    let row = rows.entry((!site.varies, &site.place, site.kind)).or_insert(new);
                    row.builds.push(series.target.label());
                    row.builds.dedup();
                    row.routines.extend(site.routine.as_deref());
                }
            }
            all.extend(rows.into_values());
        }
        all
    }

    /// `last` gives a row's last column.
    fn sites(
        &self,
        title: &str,
        is_wanted: impl Fn(&SourceSite) -> bool,
        last: impl Fn(&SourceSite) -> (&'static str, Cell),
    ) -> Table {
        let mut table = Table::new(self.title(title));
        for SiteRow { series, site, builds, routines } in self.site_rows(is_wanted) {
            let builds = match self.builds.len() {
                1 => Cell::Missing,
                all if builds.len() == all => Cell::text("all"),
                _ => Cell::text(builds.join(", ")),
            };
            let routines =
                Some(Vec::from_iter(routines).join(", ")).filter(|names| !names.is_empty());
            table.row([
                ("series", Cell::text(series)),
                ("kind", Cell::text(site.kind)),
                ("line", Cell::optional(site.place.file_and_line().as_deref())),
                ("function", Cell::text(site.short_function())),
                ("inside", Cell::optional(routines.as_deref())),
                ("varies", Cell::text(if site.varies { "yes" } else { "not seen" })),
                ("builds", builds),
                last(site),
            ]);
        }
        table.without_empty_columns()
    }

    /// `caller` writes each of a site's first `count` callers.
    fn open_tables(&self, count: usize, caller: fn(&Place) -> String) -> Vec<Table> {
        let callers = |site: &SourceSite| {
            let shown = Vec::from_iter(site.callers.iter().take(count).map(caller)).join(" ← ");
            ("called from", Cell::optional(Some(&*shown).filter(|it| !it.is_empty())))
        };
        let mut open = self.sites("Sites", |site| !site.allowed && site.usual.is_none(), callers);
        if self.series.iter().flat_map(SeriesTrace::open_sites).any(|site| !site.varies) {
            open.note("A site that was not seen to vary may still do so, on a rare secret or a crafted input.");
        }
        let is_usual = |site: &SourceSite| site.usual.is_some();
        let mut usual = self.sites("The scheme's usual rejection checks", is_usual, |site| {
            ("purpose", Cell::optional(site.usual))
        });
        let functions = self
            .site_rows(is_usual)
            .into_iter()
            .map(|row| format!("{:?}", row.site.short_function()));
        usual.note(format!(
            "These are known by their functions' names alone. Read them, then allow them in pqstat.toml: public = [{}]",
            Vec::from_iter(BTreeSet::from_iter(functions)).join(", ")
        ));
        vec![self.verdicts(), open, usual]
    }
}

impl Tabulate for TraceResult {
    fn headline(&self) -> Vec<String> {
        let tally = LeakVerdict::tally(self.series.iter().map(|series| series.verdict));
        self.gate.outcome.map(|_| self.gate.answer(&tally)).into_iter().collect()
    }

    fn brief_tables(&self) -> Vec<Table> {
        self.open_tables(BRIEF_CALLERS, |caller| {
            caller.file_and_line().unwrap_or_else(|| caller.function.clone())
        })
    }

    fn tables(&self) -> Vec<Table> {
        let mut tables = self.open_tables(usize::MAX, Place::to_string);
        let reason = |site: &SourceSite| ("reason", Cell::optional(site.reason.as_deref()));
        tables.push(self.sites("Sites that the manifest allows", |site| site.allowed, reason));
        tables
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// A row for each site, and one for each series that has none.
    fn records(&self) -> Table {
        let mut table = Table::default();
        for series in &self.series {
            let sites =
                series.sites.iter().map(Some).chain(series.sites.is_empty().then_some(None));
            for site in sites {
                let text = |field: fn(&SourceSite) -> Option<String>| {
                    Cell::optional(site.and_then(field).as_deref())
                };
                table.row([
                    ("name", Cell::text(&series.name)),
                    ("origin", Cell::text(self.origin.label())),
                    ("board", Cell::text(series.target.board)),
                    (
                        "optimisation",
                        Cell::text(series.target.optimisation.trim_start_matches('-')),
                    ),
                    ("verdict", Cell::text(series.verdict.word().replace(' ', "_"))),
                    ("kind", text(|site| Some(site.kind.into()))),
                    ("function", text(|site| Some(site.place.function.clone()))),
                    ("file", text(|site| site.place.file.clone())),
                    ("line", text(|site| site.place.line.map(|line| line.to_string()))),
                    ("routine", text(|site| site.routine.clone())),
                    ("varies", text(|site| Some(site.varies.to_string()))),
                    ("allowed", text(|site| Some(site.allowed.to_string()))),
                    ("reason", text(|site| site.reason.clone())),
                ]);
            }
        }
        table
    }
}
