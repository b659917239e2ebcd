//! `report.html`: one file that holds a run, the scripts that show it, and three.js.

use std::io::{self, Read, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use swarm_world::yaml::{self, FileError};

use crate::Run;

/// The page's name within an output folder.
pub const FILE_NAME: &str = "report.html";
/// Near the top of every page.
pub(crate) const SIGNATURE: &str = r#"<meta name="generator" content="swarm_nav">"#;

const TEMPLATE: &str = include_str!("../page/src/index.html");
const STYLE: &str = include_str!("../page/src/style.css");
const THREE: &[u8] = include_bytes!("../page/generated/three.js.gz");
const MODULES: [(&str, &str); 7] = [
    ("#main", include_str!("../page/src/main.js")),
    ("#canvas", include_str!("../page/src/canvas.js")),
    ("#map", include_str!("../page/src/map.js")),
    ("#operator", include_str!("../page/src/operator.js")),
    ("#plot", include_str!("../page/src/plot.js")),
    ("#run", include_str!("../page/src/run.js")),
    ("#velocities", include_str!("../page/src/velocities.js")),
];
const RUN_OPENING: &str = r#"<script id="run" type="application/gzip">"#;
/// For reading: several times the largest page, and its run once unpacked.
const MAX_BYTES: u64 = 256 << 20;

/// Writes the page of `run`. All of the run travels as Base64, so no text in it can ever be read as HTML.
pub fn write(run: &Run, out: &mut impl Write) -> io::Result<()> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::new(2));
    packed.write_all(&serde_json::to_vec(run)?)?;
    // The page unpacks three.js itself, which is quicker than writing it out.
    let (run, three) = (BASE64.encode(packed.finish()?), BASE64.encode(THREE));
    let address = |source: &str| format!("data:text/javascript;base64,{}", BASE64.encode(source)).into();
    let imports = serde_json::Map::from_iter(MODULES.map(|(name, source)| (name.into(), address(source))));
    let imports = serde_json::json!({ "imports": imports });
    write!(
        out,
        r##"{TEMPLATE}<style>{STYLE}</style>
<script type="importmap">{imports}</script>
<script id="three" type="application/gzip">{three}</script>
{RUN_OPENING}{run}</script>
<script type="module">import "#main";</script>
"##
    )
}

/// The run within the page at `path`.
pub fn read(path: &Path) -> Result<Run, FileError> {
    let page = yaml::read_text(path, MAX_BYTES)?;
    let unpack = || -> Result<Run, Box<dyn std::error::Error>> {
        let (_, rest) = page.split_once(RUN_OPENING).ok_or("it holds no run")?;
        let packed = BASE64.decode(rest.split_once('<').ok_or("it is cut short")?.0)?;
        Ok(serde_json::from_reader(io::BufReader::new(GzDecoder::new(&packed[..]).take(MAX_BYTES)))?)
    };
    unpack().map_err(|cause| FileError::new(path, format!("this is no replay page of this version: {cause}")))
}
