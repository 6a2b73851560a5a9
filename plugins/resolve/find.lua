-- Find Match and Find Source for the free edition from 21.1, whose Lua has no sockets and cannot write a file.
-- It speaks by exporting into Segue's watched folder, and is answered there. `segue install` names the folder.
local FOLDER, WHAT = "@FOLDER@", "@WHAT@"
local PATIENCE, PAUSE = 5, 0.03

local manager = resolve:GetProjectManager()
local project = manager and manager:GetCurrentProject()
local timeline = project and project:GetCurrentTimeline()
if not timeline then error("No timeline is open, or a dialog is in the way.", 0) end
local pool, name = project:GetMediaPool(), FOLDER .. "segue-find-" .. WHAT .. "-" .. bmd.createuuid():gsub("%W", "")

local function marker_at(owner, frame)
  return (owner:GetMarkers() or {})[frame]
end

local function clear_notices()
  while timeline:DeleteMarkerByCustomData("segue:notice") do end
end

-- print shows nothing here, so the sentence also goes on a marker, which the next run removes.
local function say(sentence, frame)
  clear_notices()
  for at = frame, frame + 9 do
    if not marker_at(timeline, at) then
      return timeline:AddMarker(at, "Yellow", sentence, "[Segue mark]", 1, "segue:notice")
    end
  end
end

local function give_up(sentence)
  say(sentence, 0)
  error(sentence, 0)
end

local function post(suffix)
  return timeline:Export(name .. suffix .. ".otio", resolve.EXPORT_OTIO, resolve.EXPORT_NONE)
end

local function pool_clip(folder, path)
  for _, clip in ipairs(folder:GetClipList() or {}) do
    if (clip:GetClipProperty("File Path") or ""):gsub("\\", "/") == path:gsub("\\", "/") then return clip end
  end
  for _, child in ipairs(folder:GetSubFolderList() or {}) do
    local clip = pool_clip(child, path)
    if clip then return clip end
  end
end

local function has_line(note, line)
  return ("\n" .. note .. "\n"):find("\n" .. line .. "\n", 1, true)
end

local function is_segues(marker, role)
  return marker.customData == "segue:" .. role or has_line(marker.note or "", "[Segue " .. role .. "]")
end

local function merged(old, new)
  local note = old:gsub("\n?%[Segue keep%]", "")
  for line in new:gmatch("[^\n]+") do
    if not has_line(note, line) then note = note .. "\n" .. line end
  end
  return note
end

-- A frame holds one marker. The editor's is stepped around, and Segue's keepers add up in one note.
local function add_marker(marker)
  local place, owner = marker.metadata.segue, timeline
  if place.owner == "media" then
    local path = place.item ~= "" and place.item or place.path
    owner = pool_clip(pool:GetRootFolder(), path) or (pool:ImportMedia({ path }) or {})[1]
  end
  for _, position in ipairs(owner and place.positions or {}) do
    local frame, note = tonumber(position), marker.comment
    local old = marker_at(owner, frame)
    if not old or is_segues(old, "mark") or is_segues(old, place.role) then
      local look = { color = marker.color:sub(1, 1) .. marker.color:sub(2):lower(), name = marker.name, duration = 1 }
      if old and is_segues(old, "keep") then look, note = old, merged(old.note, note) end
      if old and old.note == note then return true end
      if old then owner:DeleteMarkerAtFrame(frame) end
      owner:AddMarker(frame, look.color, look.name, note, look.duration, "segue:" .. place.role)
      if (marker_at(owner, frame) or {}).note == note then return true end
      if old then owner:AddMarker(frame, old.color, old.name, old.note, old.duration, old.customData) end
      return false
    end
  end
end

local function export_still(still)
  local parked = timeline:GetCurrentTimecode()
  timeline:SetCurrentTimecode(still.at)
  local is_exported = timeline:GetCurrentTimecode() == still.at and project:ExportCurrentFrameAsStill(still.path)
  timeline:SetCurrentTimecode(parked)
  return is_exported
end

local function obey(reply)
  if reply.say then return say(reply.say, reply.at) end
  if reply.still then return export_still(reply.still) end
  clear_notices()
  local is_done = true
  for _, marker in ipairs(reply.markers) do is_done = add_marker(marker) and is_done end
  return is_done
end

local playhead = timeline:GetCurrentTimecode()
if not playhead then give_up("Resolve has no playhead on this page, so go to the Edit or Cut page and try again.") end
local request = "_at_" .. playhead:gsub("[:;]", "-") .. (playhead:find(";") and "d" or "")
pool:ExportMetadata(name .. ".csv")
if not post(request) then give_up("Resolve could not write to " .. FOLDER .. ", so run `segue doctor`.") end

local function load_reply(suffix)
  local chunk = loadfile(name .. "_" .. suffix .. ".lua")
  return chunk and setfenv(chunk, {})()
end

local step, silence, pulse, sentence = 1, 0, nil, nil
while bmd.fileexists(name .. request .. ".otio") do
  local reply, beat = load_reply(step), load_reply("pulse") or pulse
  silence, pulse = beat == pulse and silence + PAUSE or 0, beat
  if reply then
    sentence = reply.say
    post("_" .. step .. (obey(reply) and "_done" or "_failed"))
    step = step + 1
  elseif silence > PATIENCE and step > 1 then
    return
  elseif silence > PATIENCE then
    give_up("Segue is not running, so log out and in again or run `segue doctor`.")
  else
    bmd.wait(PAUSE)
  end
end
if sentence then error(sentence, 0) end
