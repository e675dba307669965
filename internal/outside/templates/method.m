function method = NAME()
% A method for ranklab. Open it with `ranklab --method exec:NAME.m`, then edit and save.
method.summary = 'Finds the leading principal directions by subspace iteration, and whitens them.';
method.params = struct('n_components', 32, 'power', 0.5, 'iterations', 10);
method.ranges.n_components = {2, 256, 'log'};  % for sliders and sweeps
method.ranges.power = {0, 1};
method.variants.unwhitened = struct('power', 0);  % for ablate
method.needs = {};  % of 'labels', 'tags' and 'cameras'; fit finds them in given
method.fit = @fit;
method.transform = @transform;
end

function model = fit(X, params, given)
model.mean = mean(X, 1);
X = X - model.mean;
total = sum(X(:) .^ 2);
Z = randn(size(X, 1), params.n_components);
for step = 1:params.iterations
    [Q, ~] = qr(Z, 0);
    W = X' * Q;
    Z = X * W;
    given.report(1 - sum(W(:) .^ 2) / total);  % a point of the live curve: the share of variance left out
end
[axes, squares] = eig(W' * W);
model.W = W * axes ./ (max(diag(squares)', 0) + 1e-4 * total) .^ ((1 + params.power) / 2);
end

% Numbers are ranked by Euclidean distance. Return logicals for codes, ranked by Hamming distance.
function Y = transform(model, X)
Y = (X - model.mean) * model.W;
end
