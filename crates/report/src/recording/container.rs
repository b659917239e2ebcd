//! Reads and writes MCAP (<https://mcap.dev/spec>), such that a file is valid whenever its writer dies.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use mcap::records::{MessageHeader, Record, op};
use mcap::sans_io::{LinearReadEvent, LinearReader, LinearReaderOptions};
use mcap::{MAGIC, McapError, WriteOptions};
use swarm_world::yaml::FileError;

/// Stands in the header, as the library's name.
pub const SIGNATURE: &str = "swarm_nav recording";
/// The most that a crash loses, s.
const FLUSH_EVERY: f64 = 1.0;
/// The largest record that is read, in bytes.
const MAX_RECORD: usize = 512 << 20;

pub type Cause = Box<dyn Error>;

/// An MCAP file that is being written.
pub struct Container {
    path: PathBuf,
    writer: mcap::Writer<AlwaysClosed>,
    flushed_at: f64,
}

impl Container {
    /// Writes into `file`, which is empty and at `path`.
    pub fn new(file: File, path: &Path, profile: &str) -> Result<Self, FileError> {
        let options = WriteOptions::new().profile(profile).library(SIGNATURE).disable_seeking(true);
        let writer = options.create(AlwaysClosed { file, written: 0, pending: Vec::new() });
        let writer = writer.map_err(|error| FileError::new(path, error))?;
        let mut container = Self { path: path.to_owned(), writer, flushed_at: f64::NEG_INFINITY };
        container.attempt(mcap::Writer::flush).map(|()| container)
    }

    /// Adds a topic. A schema is a name and a ROS 2 definition; with none, messages are CBOR.
    pub fn channel(&mut self, topic: &str, schema: Option<(&str, &str)>) -> Result<u16, FileError> {
        self.attempt(|writer| match schema {
            Some((name, definition)) => {
                let schema = writer.add_schema(name, "ros2msg", definition.as_bytes())?;
                writer.add_channel(schema, topic, "cdr", &BTreeMap::from([("offered_qos_profiles".into(), "".into())]))
            }
            None => writer.add_channel(0, topic, "cbor", &BTreeMap::new()),
        })
    }

    pub fn write(&mut self, channel_id: u16, time: f64, data: &[u8]) -> Result<(), FileError> {
        let log_time = nanoseconds(time);
        let header = MessageHeader { channel_id, sequence: 0, log_time, publish_time: log_time };
        self.attempt(|writer| writer.write_to_known_channel(&header, data))
    }

    /// Tells that all of the moment `time` has been written, so that this is a good place for the file to end.
    pub fn checkpoint(&mut self, time: f64) -> Result<(), FileError> {
        if (0.0..FLUSH_EVERY).contains(&(time - self.flushed_at)) {
            return Ok(());
        }
        self.flushed_at = time;
        self.attempt(mcap::Writer::flush)
    }

    /// Adds the index. Dropping does so too, but cannot tell of a failure.
    pub fn finish(mut self) -> Result<(), FileError> {
        self.attempt(|writer| writer.finish().map(drop))?;
        self.writer.into_inner().flush().map_err(|error| FileError::new(&self.path, error))
    }

    fn attempt<T>(
        &mut self,
        action: impl FnOnce(&mut mcap::Writer<AlwaysClosed>) -> Result<T, McapError>,
    ) -> Result<T, FileError> {
        action(&mut self.writer).map_err(|error| FileError::new(&self.path, error))
    }
}

pub fn nanoseconds(time: f64) -> u64 {
    (time * 1e6).round() as u64 * 1000
}

/// Holds bytes back until a flush, which writes them together with an ending that the next flush overwrites.
struct AlwaysClosed {
    file: File,
    written: u64,
    pending: Vec<u8>,
}

impl Write for AlwaysClosed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pending.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut bytes = std::mem::take(&mut self.pending);
        let length = bytes.len() as u64;
        if length == 0 {
            return Ok(());
        }
        if !bytes.ends_with(MAGIC) {
            // Zeros in these records mean that there is no checksum and no index.
            for (opcode, size) in [(op::DATA_END, 4), (op::FOOTER, 20)] {
                bytes.extend([&[opcode][..], &u64::to_le_bytes(size), &[0; 20][..size as usize]].concat());
            }
            bytes.extend(MAGIC);
        }
        self.file.seek(SeekFrom::Start(self.written))?;
        self.written += length;
        self.file.write_all(&bytes)
    }
}

impl Seek for AlwaysClosed {
    /// The writer has been told not to seek, and only asks where it is.
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Ok(self.written + self.pending.len() as u64)
    }
}

/// One message of a file that is being read.
pub struct Message<'a> {
    pub topic: &'a str,
    /// Empty if it has none.
    pub schema: &'a str,
    pub time: f64,
    pub data: &'a [u8],
}

/// Gives each message to `take`, in the order of the file, for as long as that returns true. A cut ends the file.
pub fn read(path: &Path, mut take: impl FnMut(Message) -> Result<bool, Cause>) -> Result<(), FileError> {
    let mut run = || -> Result<(), Cause> {
        let mut file = File::open(path)?;
        let options = LinearReaderOptions::default().with_record_length_limit(MAX_RECORD);
        let mut reader = LinearReader::new_with_options(options.with_prevalidate_chunk_crcs(true));
        let (mut schemas, mut channels) = (HashMap::new(), HashMap::<u16, (String, String)>::new());
        while let Some(event) = reader.next_event() {
            match event {
                Err(McapError::UnexpectedEof) if !channels.is_empty() => break,
                Err(McapError::BadMagic | McapError::UnexpectedEof) => Err("this is no MCAP file, or an empty one")?,
                Err(McapError::UnsupportedCompression(kind)) => {
                    Err(format!("it is compressed with {kind}; unpack it with `mcap decompress`"))?
                }
                Err(error) => Err(error)?,
                Ok(LinearReadEvent::ReadRequest(wanted)) => {
                    let count = file.read(reader.insert(wanted))?;
                    reader.notify_read(count);
                }
                Ok(LinearReadEvent::Record { opcode, data }) => match mcap::parse_record(opcode, data)? {
                    Record::Schema { header, .. } => drop(schemas.insert(header.id, header.name)),
                    Record::Channel(channel) => {
                        let schema = schemas.get(&channel.schema_id).cloned().unwrap_or_default();
                        channels.insert(channel.id, (channel.topic, schema));
                    }
                    Record::Message { header, data } => {
                        let (topic, schema) = channels.get(&header.channel_id).ok_or("a message has no channel")?;
                        if !take(Message { topic, schema, time: header.log_time as f64 / 1e9, data: &data })? {
                            break;
                        }
                    }
                    _ => {}
                },
            }
        }
        Ok(())
    };
    run().map_err(|cause| FileError::new(path, cause))
}
