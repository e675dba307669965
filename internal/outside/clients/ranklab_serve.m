function ranklab_serve(file)
% Serves a MATLAB or Octave method to ranklab, by the protocol of docs/method-protocol.md.
% FILE is a function that returns the method as a struct, as `ranklab new method FILE.m` writes it.
[folder, name] = fileparts(file);
before = strsplit(path, pathsep);
addpath(folder);
work = pwd;
files = {file};
[method, model] = deal([]);
while true
    request = next_request();
    if isempty(request)
        return
    end
    try
        result = struct();
        switch request.op
            case 'describe'
                method = feval(name);
                own = setdiff(strsplit(path, pathsep), before);
                files = used_files(file, [own, {folder, fullfile(folder, 'private')}]);
                result = describe(method, name, files);
            case {'fit', 'forget'}
                model = [];
                cd(work);
                forget(files);
                if strcmp(request.op, 'fit')
                    rng(request.seed);
                    method = feval(name);
                    model = method.fit(read(request.X), request.params, offered(request));
                end
            case 'transform'
                inputs = {model, read(request.X)};
                if nargin(method.transform) == 3
                    given = offered(request);
                    inputs{3} = given.cameras;
                end
                result = write(method.transform(inputs{:}), request.out, 'transform');
            case 'distances'
                found = method.distances(model, read(request.queries), read(request.gallery));
                result = write(double(found), request.out, 'distances');
        end
        send(request, 'result', result);
    catch failure
        send(request, 'error', explain(failure, files));
    end
end
end

function request = next_request()
% Returns [] once ranklab has closed the input.
persistent reader
if exist('OCTAVE_VERSION', 'builtin')
    line = fscanf(stdin, ' %[^\n]', 'C'); % fgetl would wait for the start of the next line
else
    if isempty(reader)
        reader = java.io.BufferedReader(java.io.InputStreamReader(java.lang.System.in, 'UTF-8'));
    end
    line = char(reader.readLine());
end
request = [];
if ~isempty(line)
    request = jsondecode(line);
end
end

function send(request, key, value)
% The first line break ends whatever the method has left unfinished on standard output.
message.reply_to = request.id;
message.(key) = value;
fprintf('\n%s\n', jsonencode(message));
if exist('OCTAVE_VERSION', 'builtin')
    fflush(stdout);
end
end

function value = field(record, name, otherwise_value)
value = otherwise_value;
if isfield(record, name)
    value = record.(name);
end
end

function result = describe(method, name, files)
if ~isfield(method, 'fit') || ~isfield(method, 'transform')
    error('%s must return a struct with the function handles fit and transform', name);
end
result = struct('title', name, 'summary', field(method, 'summary', ''), 'distances', isfield(method, 'distances'));
[result.needs, result.files] = deal(cellstr(field(method, 'needs', {})), files);
result.packages.interpreter = version;
[result.params, result.variants] = deal({});
[defaults, ranges] = deal(field(method, 'params', struct()), field(method, 'ranges', struct()));
for key = fieldnames(defaults)'
    result.params{end + 1} = declare(key{1}, defaults.(key{1}), field(ranges, key{1}, {}));
end
variants = field(method, 'variants', struct());
for key = fieldnames(variants)'
    result.variants{end + 1} = struct('name', key{1}, 'params', variants.(key{1}));
end
end

function param = declare(name, default, range)
% A number is whole if its default and the ends of its range are. Whole numbers with a
% fractional range, or none, still take any value.
param = struct('name', name, 'default', default);
if isnumeric(range)
    range = num2cell(range);
end
if islogical(default)
    [param.type, param.tune] = deal('bool', ~isempty(range));
elseif ischar(default)
    [param.type, param.choices, param.open] = deal('choice', range, isempty(range));
    param.tune = ~isempty(range);
else
    numbers = [default, range{1:min(2, end)}];
    types = {'float', 'int'};
    [param.type, param.open] = deal(types{1 + all(numbers == round(numbers))}, isempty(range));
    if ~isempty(range)
        [param.min, param.max, param.log] = deal(range{1}, range{2}, strcmp(range{end}, 'log'));
    end
end
end

function files = used_files(file, folders)
% Returns the method's file and, in turn, each file in FOLDERS whose name one of those mentions.
files = {file};
next = 1;
while next <= numel(files)
    if strcmp(files{next}(end - 1:end), '.m')
        text = fileread(files{next});
        text(text > 127) = ' ';
        words = unique(regexp(text, '[A-Za-z]\w*', 'match'));
        for folder = folders
            for entry = dir(folder{1})'
                [~, stem, ending] = fileparts(entry.name);
                found = fullfile(folder{1}, entry.name);
                if any(strcmp(ending, {'.m', '.oct', ['.' mexext]})) && any(strcmp(stem, words)) && ~any(strcmp(found, files))
                    files{end + 1} = found;
                end
            end
        end
    end
    next = next + 1;
end
end

function forget(files)
% Drops global and persistent variables, which would carry one split's rows into the next.
clear('global');
for k = 1:numel(files)
    [~, name] = fileparts(files{k});
    clear(name);
end
end

function given = offered(request)
% Labels and cameras count from 1 here, so that they can be used as indices.
given = struct('labels', [], 'tags', [], 'cameras', [], 'seed', field(request, 'seed', []));
for key = {'labels', 'tags', 'cameras'}
    if isfield(request, key{1})
        given.(key{1}) = read(request.(key{1})) + (~strcmp(key{1}, 'tags') && request.(key{1}).cols == 1);
    end
end
given.report = @(objective, varargin) send(request, 'report', struct('objective', objective, 'terms', struct(varargin{:})));
end

function matrix = read(entry)
file = fopen(entry.file, 'r', 'ieee-le');
matrix = fread(file, [entry.cols, entry.rows], strrep(entry.type, 'bool', 'uint8'))';
fclose(file);
if strcmp(entry.type, 'bool')
    matrix = logical(matrix);
end
end

function entry = write(matrix, out, source)
if ~ismatrix(matrix) || ~(islogical(matrix) || isnumeric(matrix) && isreal(matrix))
    error('%s must return a real or logical matrix, with one row for each row given', source);
end
entry = struct('type', 'float32', 'rows', size(matrix, 1), 'cols', size(matrix, 2));
if islogical(matrix)
    entry.type = 'bool';
end
file = fopen(out, 'w', 'ieee-le');
fwrite(file, full(matrix)', strrep(entry.type, 'bool', 'uint8'));
fclose(file);
end

function text = explain(failure, files)
% The message, and then the frames that lie in the user's files.
text = failure.message;
for frame = failure.stack(:)'
    if any(strcmp(frame.file, files))
        text = sprintf('%s\n  %s, line %d, in %s', text, frame.file, frame.line, frame.name);
    end
end
end
